# SEAM's head and losses on the backbone, crops and rates of IRNet's short schedule.
_base_ = "../irnet/cam_r50_short_voc.py"

method = "seam"
run_dir = "work_dirs/seam_short"

model = dict(
    type="SeamClassifier",
    head=dict(type="SeamHead", dropout=0),
    train_cfg=dict(second_scale=0.5),
    test_cfg=dict(from_minimum=True, threshold=0.3),
)
