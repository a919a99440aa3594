_base_ = "deeplabv2_r50_short_voc.py"

model = dict(backbone=dict(depth=101, weights="hf://timm/resnet101.tv_in1k"))
