"""What all long jobs share: a folder that resumes, parallel workers, progress and charts.

Start from `folder.py`.
"""
