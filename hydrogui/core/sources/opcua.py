"""An OPC UA client that uses only the Read, HistoryRead and Browse services."""

import logging
import math
from collections.abc import Collection, Coroutine, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from asyncua import Client, ua
from asyncua.crypto import security_policies, uacrypto
from asyncua.sync import ThreadLoop
from cryptography import x509

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.certificates import (
    ensure_client_certificate,
    get_client_certificate_path,
    verify_certificate,
)
from hydrogui.core.sources.passwords import load_password
from hydrogui.core.sources.protocol import MAX_BROWSE_COUNT, TagEntry, report_source_errors
from hydrogui.core.sources.settings import OpcUaSettings
from hydrogui.core.timeseries import Quality, Samples, SampleSeries, create_series, merge_series

logging.getLogger("asyncua").addHandler(logging.NullHandler())  # faults are reported as exceptions

_POLICIES = (  # in order of preference, without the deprecated ones
    security_policies.SecurityPolicyAes256Sha256RsaPss,
    security_policies.SecurityPolicyBasic256Sha256,
    security_policies.SecurityPolicyAes128Sha256RsaOaep,
)
_MODES = {"sign-and-encrypt": ua.MessageSecurityMode.SignAndEncrypt, "sign": ua.MessageSecurityMode.Sign}
_SESSION_TIMEOUT_MS = 60_000  # small servers allow few sessions, and a lost one counts until it expires
_HISTORY_PAGE_SIZE = 5000
_READ_BATCH_SIZE = 50  # below the MaxNodesPerRead of small controllers
_MAX_BROWSED_VALUES = 500
_MIN_TIMESTAMP = datetime(1971, 1, 1, tzinfo=UTC)  # earlier ones are null or from an unset clock
_STATUS_MASK, _LIMIT_MASK, _HIGH_LIMIT = 0xFFFF_0000, 0x0F00, 0x0600  # with the info type "DataValue"
_STALE_STATUSES = {"UncertainNoCommunicationLastUsableValue", "UncertainLastUsableValue", "UncertainInitialValue"}
_NO_DATA_STATUSES = {"BadNoData", "BadBoundNotFound", "BadBoundNotSupported", "GoodNoData"}
_CERTIFICATE_STATUSES = ("BadSecurityChecksFailed", "BadCertificate")
_LOGIN_STATUSES = ("BadUserAccessDenied", "BadIdentityToken")


class OpcUaSource:
    def __init__(self, settings: OpcUaSettings, setpoints: Collection[str] = (), password: str = "") -> None:
        self._settings, self._setpoints, self._typed_password = settings, setpoints, password
        self._password = password
        self._loop: ThreadLoop | None = None
        self._client: Client | None = None
        self._node_ids: dict[str, ua.NodeId] = {}
        self._previous_values: dict[str, ua.DataValue] = {}
        self._needs_backfill = True
        self.tag_errors: dict[str, str] = {}

    def _run[Result](self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        """The loop has its own thread, which renews the secure channel between polls."""
        assert self._loop is not None
        with report_source_errors(self._settings.url, self._password):
            try:
                return self._loop.post(coroutine)
            except ua.UaStatusCodeError as error:
                if (name := ua.StatusCode(error.code).name).startswith(_CERTIFICATE_STATUSES):
                    message = _("{server} rejected hydrogui's certificate ({status}). Trust {file} on that server.")
                elif name.startswith(_LOGIN_STATUSES):
                    message = _("{server} rejected the login ({status}). Check the user name and the stored password.")
                else:
                    raise
                fields = {"server": self._settings.url, "status": name, "file": get_client_certificate_path()}
                raise InputError(message.format(**fields)) from None

    def connect(self) -> None:
        self._password = self._typed_password or load_password(self._settings)
        self._loop = ThreadLoop(timeout=None)  # each request has a timeout
        self._loop.daemon = True
        self._loop.start()
        self._needs_backfill, self._previous_values = True, {}
        self._run(self._open_session())

    async def _open_session(self) -> None:
        settings = self._settings
        url = urlsplit(settings.url)._replace(netloc=settings.endpoint).geturl()
        client = Client(url, timeout=settings.timeout_seconds, watchdog_intervall=10)
        client.name = client.description = "hydrogui"
        client.session_timeout = _SESSION_TIMEOUT_MS
        if settings.security != "none":
            await self._configure_security(client)
        if settings.username:
            client.set_user(settings.username)
            client.set_password(self._password)
        await client.connect()
        self._client = client
        has_uris = any(tag.startswith("nsu=") for tag in settings.tags.values())
        namespaces = await client.get_namespace_array() if has_uris else []
        self._node_ids = {column: _parse_node_id(column, tag, namespaces) for column, tag in settings.tags.items()}

    async def _configure_security(self, client: Client) -> None:
        """Pin the confirmed certificate. There is no fallback to a weaker mode."""
        settings, mode = self._settings, _MODES[self._settings.security]
        endpoints = await client.connect_and_get_server_endpoints()
        offered = {item.SecurityPolicyUri: item for item in endpoints if item.SecurityMode == mode}
        if (policy := next((policy for policy in _POLICIES if policy.URI in offered), None)) is None:
            message = _(
                '{server} does not offer security = "{mode}" with a current policy, such as Basic256Sha256. '
                'Enable one on the server, or set security = "none" if the network is trusted.'
            )
            raise InputError(message.format(server=settings.url, mode=settings.security))
        endpoint = offered[policy.URI]
        tokens = [token for token in endpoint.UserIdentityTokens or () if token.TokenType == ua.UserTokenType.UserName]
        is_plain = any((token.SecurityPolicyUri or "#None").endswith("#None") for token in tokens)
        if settings.username and settings.security == "sign" and is_plain:
            message = _('{server} would receive the password unencrypted. Set security = "sign-and-encrypt".')
            raise InputError(message.format(server=settings.url))
        certificate = x509.load_der_x509_certificate(_slice_first_certificate(endpoint.ServerCertificate or b""))
        verify_certificate(settings.endpoint, certificate)
        certificate_path, key_path, client.application_uri = ensure_client_certificate()
        await client.set_security(policy, certificate_path, key_path, None, uacrypto.der_from_x509(certificate), mode)

    def close(self) -> None:
        if self._client:
            with suppress(InputError):
                self._run(self._client.disconnect())
        if self._loop:
            self._loop.stop()
        self._loop = self._client = None

    def fetch_samples(self, start_times: Mapping[str, datetime], now: datetime) -> Iterator[Samples]:
        samples = self.read_latest(now)  # before a slow backfill, after which they would be later than `now`
        is_first_fetch, self._needs_backfill = self._needs_backfill, False
        if is_first_fetch:
            for column, start in start_times.items():
                for series in self._iterate_history(self._node_ids[column], start, now):
                    yield {column: series}
        for column in samples.keys() & set(self._setpoints):  # its timestamp is that of the last change
            series = samples[column]
            samples[column] = merge_series([create_series([now], series.values, series.qualities), series])
        # An old timestamp is delivered once, because each delivery is compared with the samples since then.
        yield {
            name: samples[name].select_period(None if is_first_fetch else start) for name, start in start_times.items()
        }

    def _iterate_history(self, node_id: ua.NodeId, start: datetime, stop: datetime) -> Iterator[SampleSeries]:
        details = ua.ReadRawModifiedDetails(
            False, start.astimezone(UTC), stop.astimezone(UTC), _HISTORY_PAGE_SIZE, False
        )
        continuation = None
        while result := self._run(self._read_history_page(node_id, details, continuation)):
            values = getattr(result.HistoryData, "DataValues", None) or []
            timed = [value for value in values if _get_timestamp(value) and _get_status(value) not in _NO_DATA_STATUSES]
            times = [time for value in timed if (time := _get_timestamp(value))]
            yield _convert_values(timed, list(map(_to_local, times)))
            if result.ContinuationPoint and (values or result.ContinuationPoint != continuation):
                continuation = result.ContinuationPoint
            elif len(values) >= _HISTORY_PAGE_SIZE and times and details.StartTime <= max(times) < details.EndTime:
                # Some servers truncate at the page size without a continuation point.
                details.StartTime, continuation = max(times) + timedelta(microseconds=1), None
            else:
                return

    async def _read_history_page(
        self, node_id: ua.NodeId, details: ua.ReadRawModifiedDetails, continuation: bytes | None
    ) -> ua.HistoryReadResult | None:
        """Return None if the server has no history of the node."""
        assert self._client is not None
        try:
            result = await self._client.get_node(node_id).history_read(details, continuation)
        except ua.UaStatusCodeError, TimeoutError:  # the present values must not depend on the historian
            return None
        return None if result.StatusCode.is_bad() else result

    def read_latest(self, now: datetime) -> Samples:
        values = dict(zip(self._node_ids, self._run(self._read_values(list(self._node_ids.values()))), strict=True))
        samples, self.tag_errors = {}, {}
        for column, value in values.items():
            samples[column] = _convert_values([value], [self._choose_time(column, value, now)])
            if samples[column].qualities[0] == Quality.BAD:
                is_good = _get_status(value).startswith("Good")
                self.tag_errors[column] = _("The value is not a number.") if is_good else _get_status(value)
        self._previous_values = values
        return samples

    def _choose_time(self, column: str, value: ua.DataValue, now: datetime) -> datetime:
        """The source timestamp is the last change. An advancing server timestamp confirms an unchanged value."""
        time, previous = _get_timestamp(value), self._previous_values.get(column)
        if time is None:
            return now
        if _classify_status(value) == Quality.BAD:  # the timestamp may be that of the last good value
            return max(now, _to_local(time))
        if previous and previous.SourceTimestamp == value.SourceTimestamp:
            server_times = (previous.ServerTimestamp or _MIN_TIMESTAMP, value.ServerTimestamp or _MIN_TIMESTAMP)
            time = max(time, server_times[1]) if server_times[1] > server_times[0] else time
        return _to_local(time)

    async def _read_values(self, node_ids: list[ua.NodeId]) -> list[ua.DataValue]:
        assert self._client is not None
        values = []
        for start in range(0, len(node_ids), _READ_BATCH_SIZE):
            batch = node_ids[start : start + _READ_BATCH_SIZE]
            nodes = [ua.ReadValueId(NodeId=node_id, AttributeId=ua.AttributeIds.Value) for node_id in batch]
            parameters = ua.ReadParameters(TimestampsToReturn=ua.TimestampsToReturn.Both, NodesToRead=nodes)
            values += await self._client.uaclient.read(parameters)
        return values

    def browse_tags(self, parent: str = "") -> list[TagEntry]:
        return self._run(self._browse_node(parent))

    async def _browse_node(self, parent: str) -> list[TagEntry]:
        assert self._client is not None
        node = self._client.get_node(ua.NodeId.from_string(parent)) if parent else self._client.nodes.objects
        references = [
            reference
            for reference in await node.get_children_descriptions()
            if reference.NodeId.NamespaceIndex and reference.NodeClass in (ua.NodeClass.Object, ua.NodeClass.Variable)
        ][:MAX_BROWSE_COUNT]
        node_ids = [ua.NodeId(item.NodeId.Identifier, item.NodeId.NamespaceIndex) for item in references]
        numbers = list(map(_get_number, await self._read_values(node_ids[:_MAX_BROWSED_VALUES])))
        numbers += [math.nan] * (len(node_ids) - len(numbers))
        return [
            TagEntry(
                reference.DisplayName.Text or node_id.to_string(),
                node_id.to_string(),
                "" if math.isnan(number) else f"{number:.6g}",
                is_branch=math.isnan(number),  # a structured variable has children too
                is_selectable=reference.NodeClass == ua.NodeClass.Variable,
            )
            for reference, node_id, number in zip(references, node_ids, numbers, strict=True)
        ]


def _slice_first_certificate(chain: bytes) -> bytes:
    """A DER certificate begins with 0x30 0x82 and its length in two bytes."""
    return chain[: 4 + int.from_bytes(chain[2:4])]


def _parse_node_id(column: str, tag: str, namespaces: list[str]) -> ua.NodeId:
    try:
        text = tag
        if tag.startswith("nsu="):
            uri, identifier = tag.removeprefix("nsu=").split(";", 1)
            text = f"ns={namespaces.index(uri)};{identifier}"
        return ua.NodeId.from_string(text)
    except ValueError, ua.UaError:
        message = _("tags.{column}: “{tag}” is not a node ID of this server. Write it like ns=2;s=RawTurbidity.")
        raise InputError(message.format(column=column, tag=tag)) from None


def _get_timestamp(value: ua.DataValue) -> datetime | None:
    times = (value.SourceTimestamp, value.ServerTimestamp)
    return next((time for time in times if time and time > _MIN_TIMESTAMP and time.year < 3000), None)


def _to_local(time: datetime) -> datetime:
    return time.astimezone().replace(tzinfo=None)


def _get_status(value: ua.DataValue) -> str:
    return ua.StatusCode(ua.UInt32(value.StatusCode.value & _STATUS_MASK)).name if value.StatusCode else "Good"


def _classify_status(value: ua.DataValue) -> Quality:
    severity = value.StatusCode.value >> 30 if value.StatusCode else 0
    return Quality.BAD if severity > 1 or (severity and _get_status(value) in _STALE_STATUSES) else Quality(severity)


def _get_number(value: ua.DataValue) -> float:
    number = value.to_python()
    if isinstance(number, float) and value.Value and value.Value.VariantType == ua.VariantType.Float:
        return float(str(np.float32(number)))  # 0.3, not 0.30000001192, which would exceed a limit of 0.3
    try:
        return float(number) if isinstance(number, int | float | str) else math.nan
    except ValueError:
        return math.nan


def _convert_values(values: list[ua.DataValue], times: list[datetime]) -> SampleSeries:
    is_high = [bool(value.StatusCode and value.StatusCode.value & _LIMIT_MASK == _HIGH_LIMIT) for value in values]
    return create_series(times, list(map(_get_number, values)), list(map(_classify_status, values)), is_high)
