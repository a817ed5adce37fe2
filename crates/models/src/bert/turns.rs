//! Sharing work between processes that each need all of it done.

use std::path::Path;

use dsgseg_io::Lock;

/// How many processes can work at once. Pieces take this many locks in turn.
const LOCKS: usize = 64;

/// Calls `work` once for each piece, which should do whatever is still missing of it. A piece that
/// another process is working on is left until last, and is then waited for. The processes must list
/// the same pieces, and name the same folder for their `locks`.
///
/// A lock only keeps two processes from doing the same work, so we go on if taking it fails.
pub(super) fn take_turns<'a, T, E>(
    pieces: &'a [T],
    locks: &Path,
    is_done: impl Fn(&T) -> bool,
    mut work: impl FnMut(&'a T) -> Result<(), E>,
) -> Result<(), E> {
    let mut taken = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let lock = locks.join((index % LOCKS).to_string());
        // `turn` holds the lock until the work is done.
        let turn = (!is_done(piece)).then(|| Lock::try_take(&lock));
        match turn {
            Some(Ok(None)) => taken.push((piece, lock)),
            _ => work(piece)?,
        }
    }
    // A rayon thread must not wait, because the lock's holder may need that thread.
    let may_wait = rayon::current_thread_index().is_none();
    taken.into_iter().try_for_each(|(piece, lock)| {
        let _turn = (may_wait && !is_done(piece)).then(|| Lock::wait_for(&lock, || ()));
        work(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_that_is_taken_is_left_until_last_and_each_is_locked_while_it_is_worked_on() {
        let locks = tempfile::tempdir().unwrap();
        let lock = |piece: usize| locks.path().join(piece.to_string());
        let (mut other, mut order) = (Lock::try_take(&lock(1)).unwrap(), Vec::new());
        let work = |&piece: &usize| {
            assert!(Lock::is_held(&lock(piece)));
            order.push(piece);
            if piece == 3 {
                drop(other.take());
            }
            Ok::<_, ()>(())
        };
        take_turns(&[0, 1, 2, 3], locks.path(), |_| false, work).unwrap();
        assert_eq!(order, [0, 2, 3, 1]);
    }
}
