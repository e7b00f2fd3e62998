//! Makes a failing input smaller, a step at a time, for as long as it still fails.

use super::Generator;
use super::draft::{Datum, Draft, Style};
use super::generate::{stated_shape, supply};
use crate::eval::Instance;
use crate::ir::{Expr, Field, Form, Item, Kind, Local, MapRead};
use crate::value::{Cell, Shape, Value};

/// `fails` must be false for an input that is not valid.
pub fn shrink(generator: &Generator, mut draft: Draft, fails: &mut dyn FnMut(&Draft) -> bool) -> Draft {
    loop {
        let before = draft.clone();
        let mut length = draft.cases.len() / 2;
        while length > 0 {
            for start in (0..draft.cases.len()).step_by(length).rev() {
                let mut fewer = draft.clone();
                fewer.cases.drain(start.min(fewer.cases.len())..fewer.cases.len().min(start + length));
                if !fewer.cases.is_empty() && fewer != draft && fails(&fewer) {
                    draft = fewer;
                }
            }
            length /= 2;
        }
        for part in [None].into_iter().chain((0..draft.cases.len()).map(Some)) {
            while let Some(smaller) = simpler(generator, &draft, part)
                .into_iter()
                .take_while(|_| generator.budget.check().is_ok())
                .find(|candidate| fails(candidate))
            {
                draft = smaller;
            }
        }
        if draft == before {
            return draft;
        }
    }
}

/// Every draft that is one step simpler in its header, or in one case; the boldest steps first.
fn simpler(generator: &Generator, draft: &Draft, part: Option<usize>) -> Vec<Draft> {
    let (items, data) =
        part.map_or((&generator.input.header, &draft.header), |case| (&generator.input.case, &draft.cases[case]));
    let load = |data: &[Datum]| {
        let mut case = Instance::new(generator.program, generator.budget.clone());
        if part.is_some() {
            generator.input.header.iter().zip(&draft.header).for_each(|(item, datum)| supply(item, datum, &case));
            case = case.begin_case(1);
        }
        items.iter().zip(data).for_each(|(item, datum)| supply(item, datum, &case));
        case
    };
    let with = |data: &[Datum], at: usize, datum: Datum| [&data[..at], &[datum], &data[at + 1..]].concat();
    let (mut cut, mut plainer) = (Vec::<Vec<Datum>>::new(), Vec::<Vec<Datum>>::new());
    for (at, pair) in items.iter().zip(data).enumerate() {
        match pair {
            (Item::Field(_, field), Datum::Value(value)) => {
                let smaller = smaller_values(&field.form, value, Style::of(generator.program));
                for changed in smaller.into_iter().map(|value| with(data, at, Datum::Value(value))) {
                    cut.extend(refitted(items, &changed, &load(&changed)));
                }
            }
            (Item::Map(map), Datum::Map(shape, values)) => {
                for (axis, line) in (1..3)
                    .flat_map(|axis| (0..shape.sides()[axis]).map(move |line| (axis, line)))
                    .filter(|(axis, _)| map.size.is_empty() && shape.sides()[*axis] > 1)
                {
                    cut.push(with(data, at, without_lines(*shape, values, axis, line, 1)));
                }
                let plain = generator.palette(map, &load(data)).map_or(0, |palette| palette.plain());
                let is_number = generator.program.tiles.is_empty() || !map.is_grid;
                for (index, &value) in values.iter().enumerate().filter(|(_, value)| **value != plain) {
                    for simple in [plain]
                        .into_iter()
                        .chain([plain.midpoint(value), value - 1].into_iter().filter(|_| is_number && value > plain))
                    {
                        plainer.push(with(
                            data,
                            at,
                            Datum::Map(*shape, [&values[..index], &[simple], &values[index + 1..]].concat()),
                        ));
                    }
                }
                cut.extend(transposed(map, items, data, at));
            }
            _ => {}
        }
    }
    // Taking a row or a column out shortens the routes, so a number such as the time may have to fall with it.
    let mut both = Vec::new();
    for (at, datum) in data.iter().enumerate().filter(|_| draft.cells() <= 64) {
        let Datum::Value(Value::Int(number)) = datum else { continue };
        for shorter in cut.iter().filter(|shorter| shorter[at] == *datum && area(shorter) < area(data)) {
            both.extend((1..=4).map(|less| with(shorter, at, Datum::Value(Value::Int(number.saturating_sub(less))))));
        }
    }
    let rebuilt = |data: Vec<Datum>| {
        let mut changed = draft.clone();
        *part.map_or(&mut changed.header, |case| &mut changed.cases[case]) = data;
        changed
    };
    cut.into_iter().chain(both).chain(plainer).take(20_000).map(rebuilt).collect()
}

fn area(data: &[Datum]) -> usize {
    data.iter().map(Datum::cells).sum()
}

fn smaller_values(form: &Form, value: &Value, style: Style) -> Vec<Value> {
    match value {
        Value::Int(number) => {
            let mut smaller =
                vec![0, number.signum(), number / 2, number - 2 * number.signum(), number - number.signum()];
            smaller.retain(|other| other.unsigned_abs() < number.unsigned_abs());
            smaller.dedup();
            smaller.into_iter().map(Value::Int).collect()
        }
        Value::Cell(cell) => (0..3)
            .filter(|&axis| cell.axes()[axis] > 0)
            .map(|axis| {
                Value::Cell(Cell::from_axes(std::array::from_fn(|own| cell.axes()[own] - i32::from(own == axis))))
            })
            .collect(),
        Value::Text(word) if word.chars().count() > 1 => {
            let without = |(at, glyph): (usize, char)| [&word[..at], &word[at + glyph.len_utf8()..]].concat().into();
            word.char_indices().take(64).map(without).collect()
        }
        Value::List(items) => smaller_lists(form, &items.items(), style),
        _ => vec![],
    }
}

/// Fewer items where no count holds them, and then each item made smaller.
fn smaller_lists(form: &Form, items: &[Value], style: Style) -> Vec<Value> {
    let mut smaller: Vec<Value> = Vec::new();
    if matches!(form, Form::List(_) | Form::Lines(_)) && items.len() > style.fewest_items(form) {
        if items.len() > 2 {
            let (first, second) = items.split_at(items.len() / 2);
            smaller.extend([first, second].map(|half| half.to_vec().into()));
        }
        smaller.extend((0..items.len().min(64)).map(|at| [&items[..at], &items[at + 1..]].concat().into()));
    }
    let fields = form.fields();
    for (at, item) in items.iter().enumerate().take(64) {
        let Some(own) = form.item().or_else(|| Some(&fields.get(at)?.form)) else { continue };
        for less in smaller_values(own, item, style) {
            let mut changed = items.to_vec();
            if let Some(local) = fields.get(at).and_then(|field| field.local) {
                shorten_lists(&fields, &mut changed, local, &less);
            }
            changed[at] = less;
            smaller.push(changed.into());
        }
    }
    smaller
}

/// Cuts the lists of a record that a field counts down to its new value.
fn shorten_lists(fields: &[&Field], values: &mut [Value], counter: Local, count: &Value) {
    for (field, value) in fields.iter().zip(values) {
        if let (Form::Repeated(Expr { kind: Kind::Local(local), .. }, _), Some(count)) = (&field.form, count.number())
            && *local == counter
        {
            *value = value.members().take(count.max(0) as usize).collect::<Vec<_>>().into();
        }
    }
}

/// The ways to cut the maps and lists down to the sizes that `case` now gives them.
fn refitted(items: &[Item], data: &[Datum], case: &Instance) -> Vec<Vec<Datum>> {
    // Each way cuts the same lines out of every map, and the same run out of every list.
    let refit = |from: i32| {
        let (mut has_room, mut has_changed) = (true, false);
        let fitted: Vec<Datum> = items
            .iter()
            .zip(data)
            .map(|pair| match pair {
                (Item::Map(map), Datum::Map(shape, values)) if let Some(wanted) = stated_shape(map, case) => (0..3)
                    .fold(Datum::Map(*shape, values.clone()), |datum, axis| {
                        match (&datum, shape.sides()[axis] - wanted.sides()[axis]) {
                            (Datum::Map(shape, values), surplus @ 1..) => {
                                (has_room, has_changed) = (has_room && from <= wanted.sides()[axis], true);
                                without_lines(*shape, values, axis, from, surplus)
                            }
                            _ => datum,
                        }
                    }),
                (Item::Field(_, field), Datum::Value(Value::List(list)))
                    if let Form::Repeated(count, _) = &field.form =>
                {
                    let list = list.items();
                    let wanted = case
                        .fixed(count)
                        .ok()
                        .and_then(|count| usize::try_from(count.number()?).ok())
                        .unwrap_or(usize::MAX)
                        .min(list.len());
                    let kept = wanted.min(from as usize);
                    (has_room, has_changed) = (
                        has_room && (wanted == list.len() || kept == from as usize),
                        has_changed || wanted < list.len(),
                    );
                    Datum::Value([&list[..kept], &list[kept + list.len() - wanted..]].concat().into())
                }
                (_, datum) => datum.clone(),
            })
            .collect();
        (has_room && (has_changed || from == 0)).then_some(fitted)
    };
    (0..64).map_while(refit).collect()
}

fn without_lines(shape: Shape, values: &[i64], axis: usize, from: i32, count: i32) -> Datum {
    let kept = values
        .iter()
        .enumerate()
        .filter(|(index, _)| !(from..from + count).contains(&shape.cell(*index).axes()[axis]))
        .map(|(_, &value)| value)
        .collect();
    let [layers, rows, cols] = std::array::from_fn(|own| shape.sides()[own] - if own == axis { count } else { 0 });
    Datum::Map(Shape { layers, rows, cols }, kept)
}

/// A tall grid laid on its side, which reads better, if its two sizes are plain values of the input.
fn transposed(map: &MapRead, items: &[Item], data: &[Datum], at: usize) -> Option<Vec<Datum>> {
    let place = |size: &Expr| {
        items
            .iter()
            .position(|item| matches!((item, &size.kind), (Item::Field(id, _), Kind::Const(used)) if id == used))
    };
    let (Datum::Map(shape, values), [rows, cols]) = (&data[at], &map.size[..]) else { return None };
    let (mut turned, wide) = (data.to_vec(), Shape { rows: shape.cols, cols: shape.rows, ..*shape });
    turned.swap(place(rows)?, place(cols)?);
    turned[at] = Datum::Map(
        wide,
        (0..wide.size())
            .map(|index| wide.cell(index))
            .map(|cell| values[shape.delta(Cell::flat(cell.col, cell.row)) as usize])
            .collect(),
    );
    (shape.rows > shape.cols).then_some(turned)
}
