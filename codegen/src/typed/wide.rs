//! Where a struct's fields lie on 64-bit targets. A 32-bit target has shorter pointers and may pad
//! less, so it copies the fields to those places, and a probe has the same slots everywhere.

use std::collections::HashMap;

use super::types::{Base, Shape, Type, Types};

/// The size of a slot, and of a pointer on 64-bit targets.
const WORD: u64 = 8;
/// Anything larger goes by address.
const MOST_IN_SLOTS: u64 = 2 * WORD;
/// A type is at least half as large on 32-bit targets, so a larger one goes by address there too.
const MOST_THAT_SHRINKS_TO_FIT: u64 = 2 * MOST_IN_SLOTS;

/// How a 32-bit target passes a value: as this many words of zeros, with the pieces copied in.
pub(super) struct Widening {
    pub words: u64,
    pub pieces: Vec<Piece>,
}

/// A part of a value that is copied as it is.
#[derive(Clone, Default)]
pub(super) struct Piece {
    /// The way to it from the whole value.
    path: Vec<Step>,
    pub offset: u64,
    /// It may have only 4 bytes, and its sign must then fill the rest.
    pub is_signed_word: bool,
}

#[derive(Clone)]
enum Step {
    Field(String),
    Element(u64),
}

impl Piece {
    /// What follows the value's name, such as `.ends[1]`, given how the language spells a field.
    pub fn access(&self, spell: impl Fn(&str) -> String) -> String {
        let step = |step: &Step| match step {
            Step::Field(name) => format!(".{}", spell(name)),
            Step::Element(index) => format!("[{index}]"),
        };
        self.path.iter().map(step).collect()
    }
}

#[derive(Clone, Debug)]
struct Extent {
    size: u64,
    alignment: u64,
}

/// The size and alignment on 64-bit targets of each type that the provider defines in full.
#[derive(Debug)]
pub(super) struct WideLayouts(HashMap<String, Extent>);

impl WideLayouts {
    pub fn of(types: &Types) -> Self {
        let mut layouts = Self(HashMap::new());
        // We do not tell a tag from a typedef of the same name, which may be another type.
        let mut uses = HashMap::<_, usize>::new();
        types.shapes.iter().for_each(|(name, ..)| *uses.entry(name).or_default() += 1);
        // A type comes after all that it contains.
        for (name, ..) in types.shapes.iter().filter(|(name, ..)| uses[name] == 1) {
            if let Some(extent) = types.get(name).and_then(|shape| layouts.of_shape(shape)) {
                layouts.0.insert(name.clone(), extent);
            }
        }
        layouts
    }

    pub fn knows(&self, parsed: &Type) -> bool {
        self.extent(parsed).is_some()
    }

    /// `None` if the type is passed alike on all targets as it is, or if we do not know its layout.
    pub fn widening(&self, parsed: &Type, types: &Types) -> Option<Widening> {
        let Extent { size, alignment } = self.extent(parsed)?;
        if alignment != WORD || !(1..=MOST_THAT_SHRINKS_TO_FIT).contains(&size) {
            return None;
        }
        // What goes by address keeps the target's layout, as tracers read it by its C type.
        let pieces = match size > MOST_IN_SLOTS {
            true => vec![Piece::default()],
            false => self.pieces(parsed, types)?,
        };
        Some(Widening { words: size / WORD, pieces })
    }

    fn pieces(&self, whole: &Type, types: &Types) -> Option<Vec<Piece>> {
        let (mut pieces, mut pending) = (Vec::new(), vec![(whole.clone(), Piece::default())]);
        while let Some((part, piece)) = pending.pop() {
            let extent = self.extent(&part)?;
            let within = |step, offset| Piece {
                path: [&piece.path[..], &[step]].concat(),
                offset: piece.offset + offset,
                is_signed_word: false,
            };
            let shape = match &part.base {
                Base::Named(name) if part.pointers == 0 => types.get(name),
                _ => None,
            };
            match (&part.lengths[..], shape) {
                _ if extent.size == 0 => {}
                _ if extent.alignment < WORD => pieces.push(piece),
                ([length, inner @ ..], _) => {
                    let length = u64::try_from((*length)?).ok()?;
                    pending.extend((0..length).map(|index| {
                        let element = Type { lengths: inner.to_vec(), ..part.clone() };
                        (element, within(Step::Element(index), index * extent.size / length))
                    }));
                }
                (_, Some(Shape::Alias(aliased))) => pending.push((aliased.clone(), piece)),
                (_, Some(Shape::Record { is_union: false, fields })) => {
                    let (offsets, _) = self.place(fields, false)?;
                    pending.extend(fields.iter().zip(offsets).map(|((name, field), offset)| {
                        (field.clone(), within(Step::Field(name.clone()), offset))
                    }));
                }
                _ => {
                    let is_signed_word = part.pointers == 0
                        && matches!(part.base, Base::Number(number) if number.rust.starts_with('i'));
                    pieces.push(Piece { is_signed_word, ..piece });
                }
            }
        }
        pieces.sort_by_key(|piece| piece.offset);
        Some(pieces)
    }

    fn extent(&self, parsed: &Type) -> Option<Extent> {
        let scalar = |size| Extent { size, alignment: size };
        let element = match &parsed.base {
            _ if parsed.pointers > 0 => scalar(WORD),
            Base::Char => scalar(1),
            Base::Number(number) => scalar(number.wide_size()),
            Base::Named(name) => self.0.get(name)?.clone(),
            Base::Void | Base::Wide(_) => return None,
        };
        let times = |size: u64, length: &Option<i64>| size.checked_mul((*length)?.try_into().ok()?);
        Some(Extent { size: parsed.lengths.iter().try_fold(element.size, times)?, ..element })
    }

    fn of_shape(&self, shape: &Shape) -> Option<Extent> {
        match shape {
            Shape::Alias(aliased) => self.extent(aliased),
            Shape::Enum(_) => Some(Extent { size: 4, alignment: 4 }),
            Shape::Record { is_union, fields } => Some(self.place(fields, *is_union)?.1),
        }
    }

    /// The offset of each field, and the extent of them all.
    fn place(&self, fields: &[(String, Type)], is_union: bool) -> Option<(Vec<u64>, Extent)> {
        let (mut offsets, mut end, mut alignment) = (Vec::new(), 0_u64, 1);
        for (_, field) in fields {
            let extent = self.extent(field)?;
            let offset = if is_union { 0 } else { end.checked_next_multiple_of(extent.alignment)? };
            offsets.push(offset);
            end = end.max(offset.checked_add(extent.size)?);
            alignment = alignment.max(extent.alignment);
        }
        Some((offsets, Extent { size: end.checked_next_multiple_of(alignment)?, alignment }))
    }
}
