# The layout and input of deeplab-pytorch, for a checkpoint from `ipm-wsss convert`.
_base_ = "deeplabv2_r101_paper_voc.py"

model = dict(
    data_preprocessor=dict(mean=[104.008, 116.669, 122.675], std=[1, 1, 1], bgr_to_rgb=False),
    backbone=dict(style="caffe", weights=None),
)
