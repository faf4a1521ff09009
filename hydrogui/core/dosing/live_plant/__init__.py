"""The sample plant, running in real or accelerated time and served on the loopback interface."""

lazy from hydrogui.core.dosing.live_plant.plant import DEFAULT_PORTS, LivePlant
