"""Convert one detected table to segments: timestamped values, with what the table says about them."""

lazy from hydrogui.core.tables.stations.segments.block_reader import read_block
lazy from hydrogui.core.tables.stations.segments.segment import Segment, SegmentLabel
