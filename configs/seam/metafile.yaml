Collections:
- Name: SEAM
  License: Apache License 2.0
  Metadata:
    Training Data:
    - voc-mini
  Paper:
    Title: Self-supervised Equivariant Attention Mechanism for Weakly Supervised Semantic Segmentation
  README: configs/seam/README.md
  Frameworks:
  - PyTorch
Models:
- Name: seam_r50_short_voc
  In Collection: SEAM
  Config: configs/seam/seam_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 41.2
  Framework: PyTorch
- Name: seam-walk_r50_short_voc
  In Collection: SEAM
  Config: configs/seam/walk_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 45.9
  Framework: PyTorch
