"""From a model's name to its provider, and the choices that go with each request."""

import copy
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from rift import providers
from rift.cancel import Cancel
from rift.errors import ConfigurationError, ProviderError
from rift.messages import Json, Message
from rift.providers.base import LEVELS, Endpoint, ModelInfo, Provider, Reply, Request
from rift.providers.prices import priced
from rift.runtime.ports import Keys

DEFAULT_HOST = "http://localhost:11434"
DEFAULT_WINDOW = 32768
KNOWN: dict[str, Json] = {
    "anthropic": {"base_url": "https://api.anthropic.com", "api_key_env": "ANTHROPIC_API_KEY"},
    "openai": {"base_url": "https://api.openai.com", "api_key_env": "OPENAI_API_KEY"},
    "openrouter": {"base_url": "https://openrouter.ai/api", "api_key_env": "OPENROUTER_API_KEY"},
}
_NATIVE_TOOLS = {"web_search": {"type": "web_search_20250305", "name": "web_search"}}


def address(url: str) -> str:
    url = url.strip().rstrip("/")
    url = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise ConfigurationError(f"{url} is no server address. It should be like {DEFAULT_HOST}.")


def level_of(word: str | None) -> str | None:
    """None leaves it to the model."""
    if (word := (word or "auto").strip().lower()) not in ("auto", "on", "off", *LEVELS):
        raise ConfigurationError(f"{word} is no level. Use auto, on, off, {', '.join(LEVELS)}.")
    return None if word == "auto" else word


class Models:
    def __init__(self, env: Mapping[str, str], credentials: Keys, **options: Any) -> None:
        self.name = ""
        self.reasoning: str | None = None
        self.credentials = credentials
        self.settings: Json = {}
        self.chosen_host: str | None = None
        self.custom: dict[str, Callable[[Json], Provider]] = {}
        self._env, self._options = env, options
        self._connected: dict[object, Provider] = {}
        self._infos: dict[tuple[str, str], ModelInfo] = {}

    def copy(self, name: str) -> "Models":
        other = copy.copy(self)
        other.name = name
        return other

    @property
    def host(self) -> str:
        """Where a model without a provider's prefix is."""
        return address(self.chosen_host or self.settings.get("host") or DEFAULT_HOST)

    @property
    def providers(self) -> dict[str, Json]:
        return {**KNOWN, **self.settings.get("providers", {})}

    def split(self, name: str) -> tuple[str | None, str]:
        """A role is looked up first. The provider is None for the host."""
        name = self.settings.get("models", {}).get(name, name)
        prefix, slash, rest = name.partition("/")
        if not name or name.split() != [name] or (slash and not (prefix and rest)):
            raise ConfigurationError(f"{name!r} is no model name. Use NAME or PROVIDER/NAME.")
        if slash and (prefix in self.providers or prefix in self.custom):
            return prefix, rest
        return None, rest if slash and prefix == "ollama" else name

    def key(self, prefix: str) -> str | None:
        """Raises if this provider needs a key and there is none."""
        entry = self.providers[prefix]
        variable = entry.get("api_key_env")
        found = entry.get("api_key") or self._env.get(variable or "")
        found = (found or (self.credentials.get(prefix) or {}).get("api_key") or "").strip()
        if variable and not found:
            raise ConfigurationError(
                f"{prefix} needs a key. Set {variable}, or run /auth {prefix}."
            )
        if not (found.isascii() and found.isprintable()):
            raise ConfigurationError(f"The key for {prefix} has a character that no key has.")
        return found or None

    def provider(self, prefix: str | None, cancel: Cancel) -> Provider:
        if prefix is None:
            if self.host not in self._connected:
                self._connected[self.host] = providers.connect(providers.detect(self.host, cancel))
            return self._connected[self.host]
        if connect := self.custom.get(prefix):
            if connect not in self._connected:
                self._connected[connect] = connect(self.credentials.get(prefix) or {})
            return self._connected[connect]
        entry = self.providers[prefix]
        protocol = entry.get("protocol") or (prefix if prefix in providers.PROTOCOLS else "openai")
        endpoint = Endpoint(address(entry["base_url"]), protocol, self.key(prefix))
        return self._connected.setdefault(endpoint, providers.connect(endpoint))

    def describe(self, cancel: Cancel, name: str | None = None) -> ModelInfo:
        """Asks the server once. This is where a missing server or model shows."""
        if (place := (self.host, name or self.name)) not in self._infos:
            prefix, model = self.split(place[1])
            self._infos[place] = self.provider(prefix, cancel).describe(model, cancel)
        return self._infos[place]

    @property
    def window(self) -> int:
        info = self._infos.get((self.host, self.name), ModelInfo())
        wanted = self.settings.get("num_ctx") or (None if info.sets_window else info.window)
        return min(int(wanted or DEFAULT_WINDOW), info.window or 1 << 62)

    @property
    def reserve(self) -> int:
        """Tokens of the window that are kept for the reply."""
        wanted = min(self._options.get("max_tokens") or 0, self.window // 2)
        return max(min(self.window // 4, 16384), wanted)

    def shrink(self, window: int) -> None:
        """The server has shown that it takes no more than this."""
        place = (self.host, self.name)
        self._infos[place] = replace(self._infos[place], window=min(window, self.window))

    def available(self, cancel: Cancel) -> list[str]:
        """The models of the host, and of each provider that is set up and answers."""

        def listed(prefix: str | None) -> list[str]:
            try:
                names = self.provider(prefix, cancel).models(cancel)
            except (ProviderError, ConfigurationError):
                return []
            return [f"{prefix}/{name}" if prefix else name for name in names]

        # A key in the environment is no reason to call a service that the user has not named.
        named = [None, self.split(self.name)[0], *self.settings.get("providers", {}), *self.custom]
        with ThreadPoolExecutor() as pool:
            return [name for names in pool.map(listed, dict.fromkeys(named)) for name in names]

    def stream(
        self,
        system: str,
        messages: Sequence[Message],
        tools: Sequence[Json],
        reply: Reply,
        cancel: Cancel,
        **changes: Any,
    ) -> None:
        (prefix, model), info = self.split(self.name), self.describe(cancel)
        native = [
            given if isinstance(given, dict) else _NATIVE_TOOLS.get(name, {"type": name})
            for name, given in (self._options.get("native_tools") or {}).items()
            if given and tools
        ]
        request = Request(
            *(model, system, messages, tools, self.window),
            max_tokens=min(self._options.get("max_tokens") or 0, self.reserve) or None,
            temperature=self.settings.get("temperature"),
            reasoning=self.reasoning,
            options=self._options.get("model_options") or {},
            native_tools=native,
            info=info,
        )
        try:
            self.provider(prefix, cancel).stream(replace(request, **changes), reply, cancel)
        finally:
            reply.usage = priced(reply.usage, model, self.settings.get("pricing", {}))

    def complete(
        self, system: str, messages: Sequence[Message], cancel: Cancel, **changes: Any
    ) -> Message:
        """One reply, without tools, outside the conversation."""
        self.stream(system, messages, (), reply := Reply(), cancel, **changes)
        return Message("assistant", reply.text, model=self.name, usage=reply.usage)
