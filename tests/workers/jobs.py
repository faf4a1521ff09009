"""Jobs for the `Runner` tests, in a module that a worker process can import."""

import os
import time

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import get_language


def echo_value(value, progress):
    progress.report(0.5, "half")
    progress.publish([value])
    return {"value": value, "language": get_language()}


def run_until_cancelled(progress):
    while True:
        progress.report(0.1)
        progress.publish("partial result")
        time.sleep(0.005)


def sleep_without_reporting(progress):
    progress.publish(os.getpid())
    time.sleep(600)


def raise_input_error():
    raise InputError("row 3 is not a date")


def divide_by_zero():
    return 1 / 0


def exit_process():
    os._exit(1)


def echo_messages(progress, receive_message):
    progress.publish(receive_message(0))
    while (message := receive_message(60)) != "stop":
        progress.publish(message)
