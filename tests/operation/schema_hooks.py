"""Put real files in most of Schemathesis's uploads, so that its other fields reach the logic behind them."""

import random

import schemathesis

from tests.pictures import png, zipped

rng = random.Random(1)


@schemathesis.hook
def before_call(context, case, kwargs):
    if not isinstance(case.body, dict) or "file" not in case.body or rng.random() < 0.2:
        return
    picture = png(rng.randrange(50), size=(64, 64))
    real = zipped({"a.png": picture}) if case.path.endswith(("imports", "plans")) else picture
    case.body["file"] = [real] * len(case.body["file"]) if isinstance(case.body["file"], list) else real
