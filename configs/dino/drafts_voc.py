# The first round's masks, from which the decoder learns. It needs no checkpoint.
_base_ = "masks_voc.py"

model = dict(order=["crf"], refiners=dict(crf=dict(crf=dict(smooth=True, keep=0.1))))
_base_.model.refiners.pop("affinity")
_base_.test_dataloader.dataset.inputs.pop("features")

test_output = dict(stage="drafts")
