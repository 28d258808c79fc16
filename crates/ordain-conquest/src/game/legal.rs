//! Lists what the current player can do.

use super::{Game, Move, Phase, Rolls};

impl Game {
    /// Returns every move that the current player can make.
    ///
    /// A move that takes a number of armies is listed once, with the largest number; smaller
    /// numbers are legal too. An attack is listed with [`Rolls::Once`], and may also be made with
    /// [`Rolls::DownTo`].
    pub fn legal_moves(&self) -> Vec<Move> {
        let (mut moves, phase) = (Vec::new(), self.phase());
        if phase != Phase::Over && self.may_trade() {
            moves.extend(self.sets().map(|(cards, _)| Move::Trade { cards }));
        }
        let own = self.board.owned_by(self.turn.seat);
        match phase {
            Phase::Deploy => {
                moves.extend(
                    own.map(|territory| Move::Deploy { territory, armies: self.turn.reserve }),
                );
            }
            Phase::Advance => {
                let advance = |(from, to)| Move::Advance { armies: self.movable(from, to) };
                moves.extend(self.turn.advance.map(advance));
            }
            Phase::Attack => {
                own.filter(|&it| self.board.armies[it] > 1)
                    .for_each(|it| self.moves_from(it, &mut moves));
                moves.push(Move::EndTurn);
            }
            Phase::Trade | Phase::Over => {}
        }
        moves
    }

    fn moves_from(&self, from: usize, moves: &mut Vec<Move>) {
        let (rolls, is_foreign) =
            (Rolls::Once, |&to: &usize| self.board.owner(to) != Some(self.turn.seat));
        let neighbours = self.board.neighbours(from).into_iter();
        moves.extend(neighbours.filter(is_foreign).map(|to| Move::Attack { from, to, rolls }));
        let targets = self.map().0.model.territories[from].bombardments.iter().copied();
        moves.extend(targets.filter(is_foreign).map(|to| Move::Bombard { from, to, rolls }));
        let mut reached = Vec::new();
        self.board.chain(from, &mut reached);
        let marches = reached[1..].iter().map(|&to| (to, self.movable(from, to)));
        moves.extend(marches.filter(|it| it.1 > 0).map(|(to, armies)| Move::Fortify {
            from,
            to,
            armies,
        }));
    }
}
