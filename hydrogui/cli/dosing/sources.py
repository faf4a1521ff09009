"""`hydrogui dosing check-source | simulate`."""

import argparse
import getpass
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from hydrogui.cli.terminal import format_table, print_line
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_suffix
from hydrogui.core.progress import Progress
from hydrogui.presentation.content import Table, build_text_columns
from hydrogui.presentation.datasets import write_dataset
from hydrogui.storage.plant_file import read_plant
lazy from hydrogui.core.dosing.live_plant import DEFAULT_PORTS, LivePlant
lazy from hydrogui.core.sources import OpcUaSettings, check_source, save_password, trust_certificate, validate_tags
lazy from hydrogui.presentation.dosing.sources import build_source_check_dataset, format_source_reading
lazy from hydrogui.storage.source_file import format_source, read_source, write_source


def add_source_commands(subparsers: Any) -> None:
    summary = _("show the latest reading of each tag of a live source")
    parser = subparsers.add_parser("check-source", help=summary, description=summary)
    parser.set_defaults(run_command=_run_check_source)
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE.toml", help=_("the live source's settings"))
    add("--plant", type=Path, metavar="PLANT.toml", help=_("a plant description whose columns must all have tags"))
    add("--trust", metavar="FINGERPRINT", help=_("confirm the OPC UA server's certificate by its SHA-256 fingerprint"))
    add("--set-password", action="store_true", help=_("ask for the password, and save it in the system keyring"))
    add("-o", "--output", type=Path, metavar="OUT.csv", help=_("the file to write"))

    summary = _("serve the simulated sample plant on 127.0.0.1 until interrupted")
    parser = subparsers.add_parser("simulate", help=summary, description=summary)
    parser.set_defaults(run_command=_run_simulate, validate_output_suffix=partial(validate_suffix, suffixes=(".toml",)))
    add = parser.add_argument
    add("--protocol", choices=("opcua", "modbus"), default="opcua", help=_("default: opcua"))
    add("--port", type=int, help=_("default: 4840 for OPC UA and 5020 for Modbus; 0 selects a free port"))
    add("-o", "--output", type=Path, metavar="SOURCE.toml", help=_("also write the printed settings to this file"))


def _run_check_source(options: argparse.Namespace, progress: Progress) -> list[str]:
    settings = read_source(options.source)
    layout = read_plant(options.plant).to_log_layout() if options.plant else None
    validate_tags(settings, layout.columns if layout else ())
    if options.trust:
        if not isinstance(settings, OpcUaSettings):
            raise InputError(_('--trust applies only to kind = "opcua".'))
        trust_certificate(settings.endpoint, options.trust)
    password = _read_password() if options.set_password else ""
    check = check_source(settings, layout, password)
    if password:  # only one that the source has accepted
        save_password(settings, password)
    if options.output:
        write_dataset(options.output, build_source_check_dataset(check))
    columns = build_text_columns(_("Column"), _("Value"), _("Time"), _("Quality code"))
    rows = [(column, *format_source_reading(check, column)) for column in check.readings]
    return [format_table(Table("", columns, rows)), *(f"{name}: {text}" for name, text in check.warnings.items())]


def _read_password() -> str:
    password = getpass.getpass(_("Password: ")) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if not password:
        raise InputError(_("The password is empty."))
    return password


def _run_simulate(options: argparse.Namespace, progress: Progress) -> list[str]:
    port = DEFAULT_PORTS[options.protocol] if options.port is None else options.port
    with LivePlant(options.protocol, port) as server, suppress(KeyboardInterrupt):
        if options.output:
            write_source(options.output, server.settings)
        message = _("Serving a simulated plant at {address}. Press Ctrl+C to stop. Its SOURCE.toml is:")
        print_line(f"# {message.format(address=server.settings.address)}\n{format_source(server.settings)}", sys.stdout)
        while True:
            time.sleep(3600)
    return []
