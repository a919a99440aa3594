"""Draws the README's picture: photos in a row, each with what a run's segmenter finds in it.

python benchmarks/picture.py OUT.jpg RUN PHOTO [RUN PHOTO ...]
"""

import sys
from functools import cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from ipm_wsss import Segmenter

HEIGHT, GAP = 300, 6
segmenter_of = cache(Segmenter)


def panel(run: str, photo: str) -> Image.Image:
    segmenter = segmenter_of(run)
    picture = ImageOps.contain(segmenter.overlay(photo), (4 * HEIGHT, HEIGHT))
    names = ", ".join(dict.fromkeys(region.name for region in segmenter.regions(photo)))
    style = dict(font=ImageFont.load_default(20), stroke_width=2, stroke_fill="black")
    ImageDraw.Draw(picture).text((8, HEIGHT - 8), names, "white", anchor="ld", **style)
    return picture


if __name__ == "__main__":
    out, *pairs = sys.argv[1:]
    panels = [panel(*pair) for pair in zip(pairs[::2], pairs[1::2], strict=True)]
    row = Image.new("RGB", (sum(each.width + GAP for each in panels) - GAP, HEIGHT), "white")
    left = 0
    for each in panels:
        row.paste(each, (left, 0))
        left += each.width + GAP
    row.save(out, quality=88)
