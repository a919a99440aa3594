# The features from which EPS's own saliency is made. Only the last level is read.
_base_ = "../dino/features_voc.py"

_base_.model.backbone.pop("depths")
