"""Every stored format has a version. A release reads its own and all earlier ones."""


def refuse_newer(name: object, version: int, newest: int) -> None:
    if version > newest:
        raise ValueError(
            f"{name} is in format {version}, and this release reads up to {newest}. Upgrade en-cte."
        )
