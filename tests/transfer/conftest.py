import pytest
from typer.testing import CliRunner

from texturefind.cli import cli
from texturefind.errors import TexturefindError


@pytest.fixture
def command(api):
    """Runs a command, and gives its exit status and all that it printed."""

    def run(*arguments):
        result = CliRunner().invoke(cli, [*map(str, arguments), "--url", api.url])
        if not isinstance(result.exception, SystemExit | TexturefindError | None):
            raise result.exception
        return result.exit_code, f"{result.stdout}{result.exception or ''}"

    return run
