"""The design of a simulated plant, and the faults that can be switched on while it runs."""

from dataclasses import dataclass, field
from typing import Literal

from hydrogui.core.dosing.plant import DoseSettings, FlowMeter, Outlet, Plant

MIN_DOSE, MAX_DOSE = 2.0, 100.0
_RAW_COLUMNS = ("raw_ntu", "temp_c", "raw_ph", "dissolved_o2", "cod_mn", "ammonia", "total_p", "biotoxicity", "flow")


@dataclass(frozen=True)
class SimulationSettings:
    seed: int = 0
    hours: int = 9441
    policy: Literal["generous", "reactive", "table", "shift"] = "generous"
    response: Literal["flocculation", "exponential", "sigmoid", "power", "none"] = "flocculation"
    overdose_strength: float = 0.0  # of the rise in turbidity past the optimal dose; 1 is strong
    alkalinity: float = 1.6  # meq/L; near 0.5, a high dose lowers pH below 6.5
    organics_variability: float = 1.0  # scales the variation in coagulant demand that no sensor measures
    organics_exponent: float = 0.6  # operators dose for organics ** this; 1 if they see the water's color
    has_organics_sensor: bool = True  # the permanganate index, a noisy proxy of the organics
    shift_variability: float = 0.14  # the standard deviation of the log dose between shifts
    excess_ratio: float = 1.6  # of the generous and shift policies' dose to the required dose
    mixing_fraction: float = 0.0  # of each hour's water in a tank that remains from the previous hour
    tank_count: int = 1  # mixed tanks in series
    delay_hours: int = 1
    settled_limit: float | None = None  # NTU; if set, `out_ntu` is the settled instead of the filtered turbidity
    outlet_noise: float = 0.04  # the relative standard deviation of the outlet turbidimeter
    process_noise: float = 0.04  # the same of the true outlet turbidity
    has_sensor_faults: bool = True

    @property
    def turbidity_limit(self) -> float:
        return self.settled_limit or 1.0

    def describe_plant(self, table: tuple[tuple[float, float], ...] = ()) -> Plant:
        measure = "settled_turbidity" if self.settled_limit else "turbidity"
        turbidity = Outlet("out_ntu", measure, max=self.settled_limit)
        return Plant(
            time="time",
            raw_columns=tuple(column for column in _RAW_COLUMNS if self.has_organics_sensor or column != "cod_mn"),
            dose=DoseSettings(
                "pac", MIN_DOSE, MAX_DOSE, strength=0.1, density=1.08, price=1800.0, currency="¥", table=table
            ),
            outlets=(turbidity, Outlet("out_ph", "ph"), Outlet("out_cl2", "chlorine")),
            delay_seconds=3600 * self.delay_hours,
            raw_turbidity_column="raw_ntu",
            flow=FlowMeter("flow", "m3/h"),
            simulated=True,
        )


@dataclass(frozen=True)
class Faults:
    has_storm: bool = False  # raw turbidity rises about tenfold within hours, and recedes after this is switched off
    is_pump_stopped: bool = False
    logs_setpoint: bool = False  # a stopped pump's logged dose is its setpoint instead of 0
    delivery_strength: float = 1.0  # the effective dose per logged dose; 0.75 is a delivery that is 25 % weaker
    frozen_columns: tuple[str, ...] = ()  # sensors that repeat their last reading, with ±0.01 of noise
    sensor_gains: dict[str, float] = field(default_factory=dict)  # by column, the reading per true value
