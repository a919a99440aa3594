# The dino recipe on a vision transformer from timm. Give another its `name` and `weights`.
_base_ = "dino.py"

stages = dict(features=dict(test="dino/timm_features_voc.py"))
