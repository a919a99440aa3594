"""The edits that the page sends. Each says only what changes, so two tabs lose nothing."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from ..structures import IGNORE

_FAR = 10**6

Value = Annotated[int, Field(ge=0, le=IGNORE)]
Coordinate = Annotated[float, Field(ge=-_FAR, le=_FAR)]  # in the full image's pixels
Point = tuple[Coordinate, Coordinate]


class Stroke(BaseModel):
    """The value 0 erases to the background, and 255 takes marks away."""

    kind: Literal["stroke"]
    value: Value
    radius: float = Field(ge=0.5, le=20_000)
    points: list[Point] = Field(min_length=1)


class Click(BaseModel):
    kind: Literal["click"]
    value: Value
    point: Point


class Accept(BaseModel):
    kind: Literal["accept"]
    version: str  # of the mask that the person saw


class Clear(BaseModel):
    kind: Literal["clear"]


class Tag(BaseModel):
    kind: Literal["tag"]
    value: int = Field(ge=1, lt=IGNORE)
    present: bool


class Undo(BaseModel):
    """It is a step too, and undoing that one redoes."""

    kind: Literal["undo"]
    step: int


Edit = Stroke | Click | Accept | Clear | Tag | Undo
EDIT: TypeAdapter[Edit] = TypeAdapter(Annotated[Edit, Field(discriminator="kind")])
