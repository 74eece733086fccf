#include "Frontend/Program/Outputs.h"

#include "Frontend/Terms/Reach.h"

namespace fusion::frontend {

using ast::Expr;

/// Refuses an item whose name the file needs for something else.
static void checkNames(Reporter &reporter, const ast::Output &tree, ArrayRef<Term> items) {
  std::map<std::string, std::string> taken = {{"time", "the time"}, {"step", "the step"}};
  for (auto [item, term] : llvm::zip(tree.items, items)) {
    for (Dim dim : term->dims) {
      std::string scale = dim.axis.str() + (dim.points == Points::Half ? "_half" : "");
      std::string use = "the points of axis " + quote(dim.axis.getValue());
      if (const std::string &known = taken.try_emplace(scale, use).first->second; known != use)
        reporter.report(item.name.place, tag::duplicate,
                        "the file needs the name " + quote(scale) + " for " + known,
                        {"this item has an axis of that name; rename the axis"});
    }
  }
  for (const ast::Item &item : tree.items)
    if (auto [known, isNew] = taken.try_emplace(item.name.text, "an earlier item"); !isNew)
      reporter.report(item.name.place, tag::duplicate,
                      "the file needs the name " + quote(known->first) + " for " + known->second,
                      {"give this item another, as in " + quote(known->first + "2 = ...")});
}

/// Tells the runtime how the file stores its items, if the spec says anything of that.
static void emitStorage(Program &program, const Reader &reader, const ast::Output &tree) {
  const Expr *precision = tree.options.find("precision"), *stride = tree.options.find("stride"),
             *compress = tree.options.find("compress");
  if (!precision && !stride && !compress)
    return;
  Reporter &reporter = program.session.reporter;
  Operations make = reader.at(tree.name.place);
  if (precision && precision->kind != Expr::Kind::Name)
    reporter.fail(precision->place, tag::arguments, "'precision' is 'single' or 'double'");
  bool isSingle =
      precision && choose(reporter, precision->name(), "precision", {"single", "double"}) == 0;
  Term spacing = stride ? reader.fixed(*stride, Sort::Int) : make.integer(1);
  if (stride)
    reader.at(stride->place).requireAtLeast(spacing, 1, "'stride' must be at least 1");
  Term packs = compress ? reader.fixed(*compress, Sort::Bool) : make.constant(false);
  Emitter emitter(program.session.graph, program.declarations);
  Value every = emitter(spacing), compresses = emitter(packs);
  field::OutputStorageOp::create(program.declarations, program.at(tree.name.place), tree.name.text,
                                 every, compresses, isSingle);
}

Output::Output(Program &program, const Reader &reader, const ast::Output &tree)
    : place(tree.name.place), symbol("output." + tree.name.text) {
  attempt([&] {
    reader.expectArguments(tree.options, 0, 0,
                           {"every", "when", "precision", "stride", "compress"});
    if (const Expr *given = tree.options.find("every")) {
      every = reader.fixed(*given, Sort::Int);
      reader.at(given->place).requireAtLeast(every, 1, "'every' must be at least 1");
    }
    if (const Expr *given = tree.options.find("when"))
      when = reader.scalar(*given, Sort::Bool);
    emitStorage(program, reader, tree);
  });

  OpBuilder &builder = program.symbols;
  SmallVector<Attribute> names, orders;
  items = Reader::each(tree.items, [&](const ast::Item &item) {
    Expr bare(Expr::Kind::Name, item.name.place, item.name.text);
    Term term = reader.number(item.formula ? *item.formula : bare);
    proveInside(program.session.graph, item.name.place, term, term->dims);
    const auto *stored = item.formula ? nullptr : std::get_if<Field *>(&reader.find(item.name));
    names.push_back(builder.getStringAttr(item.name.text));
    orders.push_back(
        builder.getArrayAttr(llvm::map_to_vector(stored ? (*stored)->state->dims : term->dims,
                                                 [](Dim dim) -> Attribute { return dim.axis; })));
    return term;
  });
  checkNames(program.session.reporter, tree, items);
  field::OutputOp::create(builder, program.at(place), symbol, tree.name.text,
                          builder.getArrayAttr(names), builder.getArrayAttr(orders));
}

void Output::emitRecord(Program &program) const {
  Emitter emitter(program.session.graph, program.body);
  auto values = llvm::map_to_vector(items, [&](Term item) { return emitter(item); });
  Value step = program.load(program.step, place), time = program.load(program.time, place);
  field::RecordOp::create(program.body, program.at(place), symbol, step, time, values);
}

Term Output::isClosing(Program &program, Term isLast) const {
  Operations make(program.session.graph, place);
  Term phase = make.map(MapKind::mod, {make.load(program.step), every});
  Term isOff = make.map(MapKind::ne, {phase, make.integer(0)});
  Term closes = make.map(MapKind::logical_and, {isLast, isOff});
  return when ? make.select(closes, make.map(MapKind::logical_not, when), make.constant(false))
              : closes;
}

void Output::emitIfDue(Program &program, Term isLast, Term isWanted) const {
  program.session.startItem();
  Operations make(program.session.graph, place);
  Term step = make.load(program.step), zero = make.integer(0);
  Term due = make.map(MapKind::eq, {every ? make.map(MapKind::mod, {step, every}) : step, zero});
  if (every)
    due = make.map(MapKind::logical_or, {due, isLast});
  // As a choice, this masks any fault in a condition that is not consulted.
  if (when)
    due = make.select(due, make.constant(true), when);
  if (isWanted)
    due = make.select(isWanted, due, make.constant(false));
  auto branch = scf::IfOp::create(program.body, program.at(place), program.emit(due), false);
  program.inside(branch.getThenRegion(), [&] { emitRecord(program); });
}

} // namespace fusion::frontend
