// Subregister indices, register classes and physical registers.
#include "tables.h"

using ClassAndIndex = std::pair<unsigned, unsigned>;

template <typename Test> static std::string classesWhere(const TargetRegisterInfo &info, Test test) {
  std::vector<unsigned> rows;
  for (const TargetRegisterClass *candidate : info.regclasses())
    if (test(*candidate))
      rows.push_back(candidate->getID());
  return ranges(rows);
}

// For a class and an index, the classes that hold that part of every register of the class.
static std::map<ClassAndIndex, std::vector<unsigned>> holdersOfParts(const TargetRegisterInfo &info) {
  std::map<ClassAndIndex, std::vector<unsigned>> holders;
  for (const TargetRegisterClass *holder : info.regclasses())
    for (SuperRegClassIterator supers(holder, &info); supers.isValid(); ++supers)
      for (BitMaskClassIterator whole(supers.getMask(), info); whole.isValid(); ++whole)
        holders[{whole.getID(), supers.getSubReg()}].push_back(holder->getID());
  return holders;
}

static void writeClasses(Backend &backend, const TargetRegisterInfo &info, DistinctRows &sets) {
  std::ofstream classes = backend.table(
      Version + "/classes", "name, bits, banks, set of subclasses, then for each row of parts.txt: row=row of index_sets.txt");
  DistinctRows indexSets(backend.table("index_sets", "rows of subregisters.txt"));
  DistinctRows parts(backend.table(
      Version + "/parts", "largest subclass that has the part (= for itself), class of the part, set of classes that hold the part"));
  auto holders = holdersOfParts(info);
  for (const TargetRegisterClass *whole : info.regclasses()) {
    auto isSubclass = [&](const TargetRegisterClass &other) { return whole->hasSubClassEq(&other); };
    classes << StringRef(info.getRegClassName(whole)).lower() << " "
            << info.getRegSizeInBits(*whole).getKnownMinValue() << " " << backend.banks(*whole) << " "
            << sets.row(classesWhere(info, isSubclass));
    std::map<unsigned, std::vector<unsigned>> indicesOfRow;
    for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index) {
      const TargetRegisterClass *having = info.getSubClassWithSubReg(whole, index);
      if (!having)
        continue;
      unsigned held = sets.row(ranges(holders[{whole->getID(), index}]));
      std::string row = (having == whole ? "=" : classRow(having)) + " " + classRow(info.getSubRegisterClass(whole, index)) + " " + utostr(held);
      indicesOfRow[parts.row(row)].push_back(index);
    }
    for (auto &[row, indices] : indicesOfRow)
      classes << " " << row << "=" << indexSets.row(ranges(indices));
    classes << "\n";
  }
}

void writeRegisterTables(Backend &backend) {
  const TargetRegisterInfo &info = backend.probe().registers();

  std::ofstream indices = backend.table("subregisters", "name, first bit, bits");
  indices << "none 0 0\n";
  for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index)
    indices << StringRef(info.getSubRegIndexName(index)).lower() << " " << uint16_t(info.getSubRegIdxOffset(index))
            << " " << uint16_t(info.getSubRegIdxSize(index)) << "\n";

  DistinctRows sets(backend.table(Version + "/class_sets", "rows of classes.txt"));
  writeClasses(backend, info, sets);

  std::ofstream registers = backend.table("registers", "name, units");
  registers << "noreg -\n";
  std::map<std::string, std::vector<unsigned>> alike = {{"- - " + utostr(sets.row("-")), {0}}};
  for (unsigned number = 1; number < info.getNumRegs(); ++number) {
    MCRegister reg(number);
    std::string holders = classesWhere(info, [&](const TargetRegisterClass &other) { return other.contains(reg); });
    std::vector<unsigned> units;
    for (MCRegUnit unit : info.regunits(reg))
      units.push_back(static_cast<unsigned>(unit));
    registers << StringRef(info.getName(reg)).lower() << " " << ranges(units) << "\n";
    std::string smallest = classRow(holders == "-" ? nullptr : info.getMinimalPhysRegClass(reg));
    alike[classRow(info.getPhysRegBaseClass(reg)) + " " + smallest + " " + utostr(sets.row(holders))].push_back(number);
  }

  std::ofstream members = backend.table(Version + "/members", "base class, smallest class, set of classes, rows of registers.txt");
  for (auto &[classes, numbers] : alike)
    members << classes << " " << ranges(numbers) << "\n";
}
