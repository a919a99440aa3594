# The dino recipe with Segment Anything for the outlines. That was trained on masks.
_base_ = "dino.py"

refiners = ["decoder", "sam", "crf"]
segmenter = dict(short="dino-sam")
