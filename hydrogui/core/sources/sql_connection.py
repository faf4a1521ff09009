"""Run SELECT statements in read-only transactions, with a timeout that holds for every database driver."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.protocol import report_source_errors
from hydrogui.core.sources.settings import SqlSettings

QUERY_TIMEOUT_RATIO = 6  # of a query's timeout to that of connecting

_BUNDLED_DRIVERS = {"mysql": "pymysql", "mariadb": "pymysql", "mssql": "pymssql"}  # unlike SQLAlchemy's defaults
_READ_ONLY_STATEMENTS = {
    "sqlite": "PRAGMA query_only = ON",
    "postgresql": "SET TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
}  # SQL Server has none; as everywhere, the transaction is rolled back


class ReadOnlyDatabase:
    def __init__(self, settings: SqlSettings, password: str) -> None:
        self._settings, self._password = settings, password
        self._query_timeout = QUERY_TIMEOUT_RATIO * settings.timeout_seconds
        with report_source_errors(settings.url, password):
            url = _prepare_url(settings.url, password)
            try:
                arguments = self._get_connect_arguments(url.get_driver_name())
                self._engine = sa.create_engine(url, connect_args=arguments, hide_parameters=True)
            except (ImportError, sa.exc.NoSuchModuleError) as error:
                message = _("The database driver for {scheme} is not available: {cause}.")
                raise InputError(message.format(scheme=url.drivername, cause=error)) from None
        self.run(lambda connection: None, settings.timeout_seconds + 1)

    def _get_connect_arguments(self, driver: str) -> dict[str, Any]:
        """Where the driver allows it, its own timeouts end a request that `run` has abandoned."""
        connect, query = self._settings.timeout_seconds, self._query_timeout
        arguments: dict[str, dict[str, Any]] = {
            "pysqlite": {"timeout": connect, "check_same_thread": False},
            "psycopg": {"connect_timeout": connect, "tcp_user_timeout": 1000 * query, "application_name": "hydrogui"},
            "pymysql": {"connect_timeout": connect, "read_timeout": query},
            "pymssql": {"login_timeout": connect, "timeout": query, "appname": "hydrogui"},
            "pyodbc": {"timeout": connect, "readonly": True},
            "oracledb": {"tcp_connect_timeout": connect},
        }
        return arguments.get(driver, {})

    def close(self) -> None:
        self._engine.dispose()

    def fetch_rows(self, statement: sa.Select[Any]) -> list[Any]:
        return self.run(lambda connection: list(connection.execute(statement)))

    def run[Result](self, operation: Callable[[sa.Connection], Result], timeout_seconds: int = 0) -> Result:
        """Call `operation` in a daemon thread, so that a server that stops responding cannot block the caller."""
        future: Future[Result] = Future()
        threading.Thread(target=self._run_transaction, args=(operation, future), daemon=True).start()
        with report_source_errors(self._settings.url, self._password):
            return future.result(timeout_seconds or self._query_timeout)

    def _run_transaction[Result](self, operation: Callable[[sa.Connection], Result], future: Future[Result]) -> None:
        try:
            with self._engine.connect() as connection:  # never committed
                if statement := _READ_ONLY_STATEMENTS.get(connection.dialect.name):
                    connection.exec_driver_sql(statement)
                if connection.dialect.name == "postgresql":
                    connection.execute(
                        sa.select(sa.func.set_config("statement_timeout", f"{self._query_timeout}s", True))
                    )
                result = operation(connection)
            future.set_result(result)
        except Exception as error:
            future.set_exception(getattr(error, "orig", None) or error)  # the driver's message, without the statement


def load_drivers() -> list[str]:
    """Import the drivers that need no system library, without connecting, and return their names."""
    schemes = ("postgresql", "oracle", *_BUNDLED_DRIVERS)
    return [sa.create_engine(_prepare_url(f"{scheme}://", "")).driver for scheme in schemes]


def _prepare_url(text: str, password: str) -> sa.URL:
    url = sa.make_url(text)
    if url.drivername in _BUNDLED_DRIVERS:
        driver = "pyodbc" if {"driver", "odbc_connect"} & url.query.keys() else _BUNDLED_DRIVERS[url.drivername]
        url = url.set(drivername=f"{url.drivername}+{driver}")
    if url.get_backend_name() != "sqlite":
        return url.set(password=password) if password else url
    if not (database := url.database or "").startswith("file:"):
        if not Path(database).is_file():
            raise InputError(f"{database}: {_('There is no such file.')}")
        path = quote(Path(database).absolute().as_posix())
        database = f"file://{path if path.startswith('/') else '/' + path}"  # an empty authority, also for a UNC path
    return url.set(database=database).update_query_dict({"mode": "ro", "uri": "true"})
