_base_ = "walk_r38_paper_voc.py"

run_dir = "work_dirs/seam_short"

model = dict(
    order=["walk", "crf"],
    refiners=dict(
        walk=dict(
            steps=16,  # affinities this briefly trained leak on a longer walk
            background_power=4,
            network=dict(
                backbone=dict(
                    type="FrozenNormResNet",
                    depth=50,
                    weights="hf://timm/resnet50.tv_in1k",
                    levels=(2, 3, 4),
                )
            ),
        ),
        crf=dict(max_side=256, crf=dict(steps=5, bilateral_xy=33)),
    ),
)
