_base_ = "../irnet/confident_short_voc.py"

run_dir = "work_dirs/seam_short"

model = dict(
    _delete_=True,
    type="AffinityLabeller",
    powers=(2, 10),
    crf=dict(_base_.model.crf, bilateral_xy=40, bilateral_rgb=13),
)
