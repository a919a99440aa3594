_base_ = "walk_r50_paper_voc.py"

run_dir = "work_dirs/short"

# Briefly trained edges are soft: a higher beta and a CRF make up for some of that.
model = dict(
    order=["walk", "crf"],
    refiners=dict(
        walk=dict(
            network=dict(displacement_head=None, backbone=dict(strides=(1, 2, 2, 2))),
            flip=False,
            pad_to=0,
            beta=12,
            threshold=0.22,
        ),
        crf=dict(max_side=256, crf=dict(steps=5, bilateral_xy=33)),
    ),
)
