// What the table writers share: a live subtarget to question, and the text conventions.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <fstream>
#include <map>
#include <string>
#include <vector>

using namespace llvm;
using Words = std::vector<std::string>;

// Tables that would differ in another version of LLVM go in a folder of this name.
inline const std::string Version = "22";

// An empty machine function compiled for one CPU and feature string.
struct Probe {
  MachineFunction &function;
  const TargetSubtargetInfo &subtarget() const { return function.getSubtarget(); }
  const TargetInstrInfo &instructions() const { return *subtarget().getInstrInfo(); }
  const TargetRegisterInfo &registers() const { return *subtarget().getRegisterInfo(); }
};

// The back end. Its virtual functions give the facts that LLVM has no generic interface for.
class Backend {
public:
  Backend(const std::string &triple, std::string folder);
  virtual ~Backend() = default;

  Probe probe(const std::string &cpu = "generic", const std::string &features = "");
  std::ofstream table(const std::string &name, const std::string &columns) const;

  virtual std::string banks(const TargetRegisterClass &) = 0;
  virtual Words traits(unsigned opcode) = 0;
  virtual void writeRelations(std::ostream &) = 0;
  virtual void writeOwnTables() = 0;

private:
  std::string folder;
  LLVMContext context;
  std::unique_ptr<TargetMachine> machine;
  std::unique_ptr<Module> module;
  std::unique_ptr<MachineModuleInfo> functions;
  std::map<std::string, MachineFunction *> probes;
};

// Writes each distinct row once, and says which row it is.
class DistinctRows {
public:
  explicit DistinctRows(std::ofstream file) : file(std::move(file)) {}
  unsigned row(const std::string &text);

private:
  std::ofstream file;
  std::map<std::string, unsigned> rows;
};

// "0-3,7" for sorted numbers, "-" for none.
std::string ranges(const std::vector<unsigned> &numbers);
std::string commas(const Words &words);
std::string classRow(const TargetRegisterClass *registerClass);
std::string featureNames(const MCSubtargetInfo &subtarget, const FeatureBitset &bits);

void writeRegisterTables(Backend &backend);
void writeOpcodeTables(Backend &backend);
std::unique_ptr<Backend> aarch64Backend(const std::string &folder);
