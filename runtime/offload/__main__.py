"""`python -m offload` lists the devices, best first, and says why any backend is absent."""

import argparse

from ._discovery import BACKENDS, devices_of
from ._errors import UnavailableError


def main() -> None:
    argparse.ArgumentParser("python -m offload", description=__doc__).parse_args()
    for backend in BACKENDS:
        try:
            for device in devices_of(backend):
                print(f"{device.name:<10}{device.description}")
        except UnavailableError as error:
            print(f"{backend:<10}absent: {error}")


if __name__ == "__main__":
    main()
