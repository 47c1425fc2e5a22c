"""RFC 6962 Merkle trees, as plain functions on bytes."""

from collections.abc import Callable, Sequence
from hashlib import sha256

Node = tuple[int, int, bytes]  # level, index, hash: the root of leaves [index << level, (index + 1) << level)
NodeSource = Callable[[int, int], bytes]


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """All that a growing tree must remember: the root of each of its complete subtrees."""

    def __init__(self, size: int = 0, peaks: Sequence[bytes] = ()) -> None:
        levels = [level for level in reversed(range(size.bit_length())) if size >> level & 1]
        self.size = size
        self._peaks = dict(zip(levels, peaks, strict=True))

    @property
    def peaks(self) -> list[bytes]:
        """From left to right."""
        return [self._peaks[level] for level in sorted(self._peaks, reverse=True)]

    def root(self) -> bytes:
        return _fold(self.peaks) if self.size else sha256().digest()

    def extend(self, leaves: Sequence[bytes], report_from: int = 64) -> list[Node]:
        """Add leaf hashes. Returns the nodes that they complete, from level `report_from` up."""
        completed: list[Node] = []
        row, level, first = list(leaves), 0, self.size
        self.size += len(row)
        while row:
            if level >= report_from:
                completed += [(level, index, node) for index, node in enumerate(row, first)]
            if first & 1:
                row.insert(0, self._peaks.pop(level))
            if len(row) & 1:
                self._peaks[level] = row.pop()
            row = list(map(node_hash, row[::2], row[1::2]))
            level, first = level + 1, first >> 1
        return completed


def _fold(peaks: Sequence[bytes]) -> bytes:
    root = peaks[-1]
    for peak in reversed(peaks[:-1]):
        root = node_hash(peak, root)
    return root


def range_root(start: int, end: int, node: NodeSource) -> bytes:
    """The root over leaves [start, end), from complete subtrees. `start` must be aligned to the largest."""
    peaks = []
    while start < end:
        level = (end - start).bit_length() - 1
        peaks.append(node(level, start >> level))
        start += 1 << level
    return _fold(peaks)


def inclusion_proof(index: int, size: int, node: NodeSource) -> list[bytes]:
    """The audit path of RFC 6962, section 2.1.1, from the leaf upwards."""
    path, start, end = [], 0, size
    while end - start > 1:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if index < middle:
            path.append(range_root(middle, end, node))
            end = middle
        else:
            path.append(range_root(start, middle, node))
            start = middle
    return path[::-1]


def root_from_proof(index: int, size: int, leaf: bytes, path: Sequence[bytes]) -> bytes | None:
    """The root that a path leads to, or None if it has the wrong shape for this index and size."""
    if not 0 <= index < size:
        return None
    below_border = (index ^ size - 1).bit_length()
    if len(path) != below_border + (index >> below_border).bit_count():
        return None
    for height, sibling in enumerate(path):
        on_the_right = height < below_border and not index >> height & 1
        leaf = node_hash(leaf, sibling) if on_the_right else node_hash(sibling, leaf)
    return leaf


def consistency_proof(old: int, new: int, node: NodeSource) -> list[bytes]:
    """The proof of RFC 6962, section 2.1.2, that the first `old` leaves are a prefix of the first `new`."""
    if not 0 <= old <= new:
        raise ValueError(f"a tree of {new} leaves cannot extend one of {old}")
    if not old:
        return []
    path, start, end = [], 0, new
    while end != old:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if old <= middle:
            path.append(range_root(middle, end, node))
            end = middle
        else:
            path.append(range_root(start, middle, node))
            start = middle
    if start:  # otherwise this subtree is the old tree, whose root the verifier has
        path.append(range_root(start, end, node))
    return path[::-1]


def is_consistent(old: int, old_root: bytes, new: int, new_root: bytes, proof: Sequence[bytes]) -> bool:
    """Whether the proof shows that the new tree extends the old one."""
    if old == new or not old:
        return not proof and old_root == (new_root if old == new else Frontier().root())
    if not 0 < old < new:
        return False
    # The proof is an audit path for the old tree's last complete subtree, after the root of that subtree.
    level = (old & -old).bit_length() - 1
    index, size = (old >> level) - 1, (new - 1 >> level) + 1
    path = list(proof) if index else [old_root, *proof]
    if not path or root_from_proof(index, size, path[0], path[1:]) != new_root:
        return False
    below_border = (index ^ size - 1).bit_length()
    to_the_left = [
        sibling for height, sibling in enumerate(path[1:]) if height >= below_border or index >> height & 1
    ]
    return _fold([*reversed(to_the_left), path[0]]) == old_root
