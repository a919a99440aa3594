# From stored seeds to the labels that AffinityNet trains on. It needs no checkpoint.
_base_ = "../irnet/confident_paper_voc.py"

run_dir = "work_dirs/seam_paper"

model = dict(
    _delete_=True,
    type="AffinityLabeller",
    powers=(4, 24),
    crf=dict(_base_.model.crf, bilateral_xy=80, bilateral_rgb=13),
)
