"""Quote arguments for a .cmd or .bat file, which cmd.exe would otherwise read as commands."""

from sift.errors import LaunchError

_PLAIN = "#$*+-./:?@\\_"


def command_line(script: str, arguments: list[str]) -> str:
    if any("\n" in argument or "\r" in argument for argument in arguments):
        raise LaunchError(script, "a batch file cannot take an argument with a line break")
    words = " ".join([_quoted(script), *(_word(argument) for argument in arguments)])
    return f'cmd.exe /e:ON /v:OFF /d /s /c "{words}"'


def _word(argument: str) -> str:
    plain = argument and all(char.isalnum() or char in _PLAIN for char in argument)
    return argument if plain else _quoted(argument)


def _quoted(argument: str) -> str:
    # Backslashes before a quote are doubled for the program that the script hands them to.
    parts = [part + part[len(part.rstrip("\\")) :] for part in argument.split('"')]
    # An empty slice of %cd% after each percent sign keeps %NAME% from being expanded.
    return '"' + '""'.join(parts).replace("%", "%%cd:~,%") + '"'
