"""Schemathesis against the service's own OpenAPI schema. TEXTUREFIND_TEST_EXAMPLES sets how hard it tries."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.serving import serving

HOOKS = {"SCHEMATHESIS_HOOKS": "tests.operation.schema_hooks", "PYTHONPATH": str(Path(__file__).parents[2])}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CONFIGURATION = """
[dictionaries.collections]
values = ["tiles"]
[dictionaries.images]
values = {images}
[dictionaries.materials]
values = ["m0", "m1"]
[parameters]
"path.name" = {{ dictionary = "collections", probability = 0.8 }}
"path.image_id" = {{ dictionary = "images", probability = 0.8 }}
"path.material" = {{ dictionary = "materials", probability = 0.8 }}
"""


@pytest.mark.slow
def test_no_request_gets_a_500_or_a_reply_outside_the_schema(tmp_path):
    with serving(data_dir=tmp_path / "data", api_key="secret") as api:
        api.headers["Authorization"] = "Bearer secret"
        images = api.fill(api.create("tiles", ["classic", "car2d_kl"]), 4)
        (tmp_path / "schemathesis.toml").write_text(
            CONFIGURATION.format(images=[image["id"] for image in images])
        )
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{api.url}/openapi.json",
            "--checks",
            CHECKS,
        ]
        command += [
            "--header",
            "Authorization: Bearer secret",
            "--seed",
            "1",
            "--suppress-health-check",
            "all",
            "--request-timeout",
            "3600",
        ]
        command += [
            "--max-examples",
            os.environ.get("TEXTUREFIND_TEST_EXAMPLES", "10"),
            "--phases",
            "examples,coverage,fuzzing",
        ]
        for methods in (
            "--exclude-method",
            "--include-method",
        ):  # Deleting comes last, so the rest meets real things.
            run = subprocess.run(
                [*command, methods, "DELETE"],
                cwd=tmp_path,
                env=os.environ | HOOKS,
                capture_output=True,
                text=True,
            )
            print(run.stdout, run.stderr)
            assert run.returncode == 0
        counted = api.get("/metrics").text
    for route, status in [("search", 200), ("identify", 200), ("images", 201), ("imports", 202)]:
        assert f'method="POST",route="/collections/{{name}}/{route}",status="{status}"' in counted
