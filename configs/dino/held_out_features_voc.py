# The segmenter's view of the held-out images, so that testing it again need not encode them again.
_base_ = "features_voc.py"

model = dict(backbone=dict(patches=768))
test_dataloader = dict(dataset=dict(split="val"))
test_output = dict(stage="held_out_features", exact=True)
