"""Every error here has a message that is written for the user."""


class RiftError(Exception):
    pass


class ConfigurationError(RiftError, ValueError):
    pass


class BusyError(RiftError):
    pass


class Cancelled(RiftError):
    pass


class Blocked(RiftError):
    """Raise this from a `before_` hook to stop the prompt, the request or the call."""


class ToolError(RiftError):
    """Raise this from a tool. The model reads the message."""

    def __init__(self, message: str, error_type: str = "tool_error") -> None:
        super().__init__(message)
        self.error_type = error_type


class ProviderError(RiftError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ContextOverflow(ProviderError):
    """The server found the request too long. It may have said what its window is."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message, 400)
        self.window = window
