"""Lines that GitHub's runner reads as commands. No text can end one or begin another."""

from difflore.tasks.docs.finding import Finding

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def command(name: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name}{listed and ' '}{listed}::{message.translate(_IN_MESSAGE)}"


def annotation(finding: Finding, stale_is: str = "error") -> str:
    level, title = (stale_is, "Stale reference") if finding.reason == "stale" else ("notice", "Undocumented name")
    return command(level, finding.message, file=finding.path, line=finding.line, title=title)
