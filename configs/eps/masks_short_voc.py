_base_ = "masks_paper_voc.py"

run_dir = "work_dirs/eps_short"

model = dict(
    order=["crf"], refiners=dict(crf=dict(max_side=256, crf=dict(steps=5, bilateral_xy=33)))
)
