import uuid
from contextlib import contextmanager

from tests.pictures import png
from tests.serving import Api

OWNER = "owner-key"
SITE = "https://shop.example"


def stock(api):
    """`tiles` has m0 to m5, of which m5 is out of stock."""
    api.headers["Authorization"] = f"Bearer {OWNER}"
    for name in ("tiles", "SECRET range"):
        api.create(name, None)
    api.add("SECRET range", png(1), "SECRET tile")
    for number in range(6):
        metadata = {
            "cost": f"SECRET {number}",
            "price": 10 * number,
            "range": "AB"[number % 2],
            "stock": 5 - number,
            "variants": [{"size": "box", "cost": "SECRET"}],
        } | ({"sale": 1} if number == 2 else {})
        api.add("tiles", png(number), f"m{number}", metadata=metadata)
        api.patch(f"/collections/tiles/materials/m{number}", json={"key": f"SECRET-{number}"})
    return api


def make_key(owner, **grant):
    return owner.post("/keys", json={"name": uuid.uuid4().hex} | grant).raise_for_status().json()


@contextmanager
def visiting(owner, **grant):
    """A customer's browser on the shop's site, with a new public key."""
    usual = {
        "public": True,
        "collections": ["tiles"],
        "origins": [SITE],
        "fields": ["price", "range", "variants.size"],
    }
    key = make_key(owner, **usual | grant)
    with Api(owner.url, headers={"Authorization": f"Bearer {key['key']}", "Origin": SITE}) as api:
        api.key_name = key["name"]
        yield api
