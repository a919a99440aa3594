# The features from which EPS's own saliency is made, which needs only the last level.
_base_ = "features_voc.py"

_base_.model.backbone.pop("depths")
