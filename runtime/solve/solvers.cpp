#include "solve/solvers.h"

#include "core/error.h"
#include "io/checkpoint_folder.h"
#include "plan/understudy.h"
#include "run/run.h"
#include "solve/equation.h"

#include <cstdio>
#include <fmt/format.h>

namespace fusion {
namespace solve {
namespace {

std::string line_for(std::size_t number, const Equation &equation, Method method) {
  return fmt::format("solve {}: {}={}\n", number, equation.name(), name_of(method));
}

} // namespace

Solvers::Solvers(const std::vector<std::string> &given) {
  for (const std::string &text : given) {
    Choice choice = parse_choice(text);
    std::erase_if(choices,
                  [&](const Choice &earlier) { return earlier.unknown == choice.unknown; });
    choices.push_back(std::move(choice));
  }
}

Solvers::~Solvers() = default;

Equation &Solvers::declare(Run &run, const SystemShape &shape, Site site) {
  const std::string name = shape.unknowns.begin()->name;
  const auto choice = std::ranges::find(choices, name, &Choice::unknown);
  equations.push_back(
      std::make_unique<Equation>(run, shape, choice == choices.end() ? nullptr : &*choice, site));
  resume_one(equations.size() - 1);
  return *equations.back();
}

void Solvers::check_options(const Run &run) const {
  std::vector<std::string> names;
  for (const auto &equation : equations)
    if (std::ranges::count(names, equation->name()) == 0)
      names.push_back(equation->name());
  for (const Choice &choice : choices)
    if (std::ranges::count(names, choice.unknown) == 0)
      throw usage_error(fmt::format("--solver: no solve has '{}' as its first unknown{}",
                                    choice.unknown, suggest(choice.unknown, names)));
  if (!run.options.petsc_options.empty() && run.ranks().is_root() && petsc_prefixes().empty())
    std::fputs("warning: no solve uses PETSc, so the options after '--' do nothing; see --solver\n",
               stderr);
}

std::vector<std::string> Solvers::petsc_prefixes() const {
  std::vector<std::string> prefixes;
  for (const auto &equation : equations)
    if (equation->uses_petsc())
      prefixes.push_back(equation->name() + "_");
  return prefixes;
}

std::vector<Report::Solve> Solvers::summarise() const {
  std::vector<Report::Solve> rows;
  for (const auto &equation : equations)
    if (Report::Solve row = equation->summarise(); row.calls > 0)
      rows.push_back(std::move(row));
  return rows;
}

std::string Solvers::fall_backs() const {
  std::string text;
  for (std::size_t number = 0; number < equations.size(); ++number)
    if (const std::optional<Method> method = equations[number]->fall_back())
      text += line_for(number, *equations[number], *method);
  return text;
}

void Solvers::save_aids(Run &run) const {
  std::vector<std::filesystem::path> current;
  for (const auto &equation : equations)
    if (const std::optional<std::filesystem::path> path = equation->save_aid())
      current.push_back(*path);
  if (!current.empty() && run.ranks().is_root())
    remove_other_aids(run.results.checkpoint_folder(), current);
}

void Solvers::resume(std::string_view fall_backs) {
  resumed = fall_backs;
  for (std::size_t number = 0; number < equations.size(); ++number)
    resume_one(number);
}

void Solvers::resume_one(std::size_t number) {
  for (std::size_t named = 0; named < method_names.size(); ++named)
    if (const auto method = static_cast<Method>(named);
        resumed.find(line_for(number, *equations[number], method)) != std::string::npos)
      equations[number]->resume_with(method);
}

} // namespace solve

Solver &declare_solver(Context &context, const SystemShape &shape, bool repeats, Site site) {
  Run &run = context.internals();
  solve::Equation &equation = run.solvers.declare(run, shape, site);
  equation.system.repeats = repeats;
  equation.add_to(run.workload);
  return run.understudy ? run.understudy->stand_in(equation) : equation;
}

} // namespace fusion
