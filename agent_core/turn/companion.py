"""What a transport may add to a running turn. By default, nothing."""


class Companion:
    async def before_step(self, number: int) -> None:
        """The moment to merge in what the person has said meanwhile."""

    def show(self, text: str) -> None:
        """More of the answer, as the model writes it."""

    def clear(self) -> None:
        """What was shown so far will not be part of the answer."""

    async def photos_left_out(self) -> None:
        """The model would answer only without photos."""
