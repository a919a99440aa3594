_base_ = "deeplabv2_r101_paper_voc.py"

model = dict(backbone=dict(depth=50, weights="hf://timm/resnet50.tv_in1k"))
