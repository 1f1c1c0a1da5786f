#pragma once

#include "protocol/messages/finding.h"

namespace clscope {

CLSCOPE_ENUM(Scalar, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32,
             float64)

constexpr bool isFloat(Scalar scalar) { return scalar >= Scalar::float16; }
constexpr bool isSigned(Scalar scalar) { return isFloat(scalar) || int(scalar) % 2 == 0; }
constexpr uint32_t sizeOf(Scalar scalar) {
  return isFloat(scalar) ? 2U << (int(scalar) - int(Scalar::float16)) : 1U << (int(scalar) / 2);
}

/// Consecutive scalars inside a value: a scalar, a vector, or an array of scalars.
struct Field {
  /// As written after the value's name, such as ".bounds[1].low". Empty unless in a struct.
  std::string path;
  Scalar scalar = Scalar::uint8;
  uint64_t offset = 0;
  uint64_t count = 1;
};
CLSCOPE_FIELDS(Field, path, scalar, offset, count)

/// A type's layout on the device. Padding belongs to no field.
struct ValueType {
  std::string name;
  uint64_t size = 1;
  std::vector<Field> fields;
};
CLSCOPE_FIELDS(ValueType, name, size, fields)

CLSCOPE_ENUM(ParameterKind, value, global, constant, local, image, sampler, unsupported)
CLSCOPE_ENUM(ImageKind, image1d, image1dBuffer, image1dArray, image2d, image2dArray, image3d)

struct Parameter {
  std::string name;
  std::string declaration;
  ParameterKind kind = ParameterKind::value;
  /// For a pointer, what it points to. For an image, the pixel that the kernel reads or writes.
  ValueType type;
  bool writable = false;
  std::optional<ImageKind> image;
};
CLSCOPE_FIELDS(Parameter, name, declaration, kind, type, writable, image)

struct Signature : Location {
  std::string name;
  std::vector<Parameter> parameters;
  /// From reqd_work_group_size, or empty.
  std::vector<uint64_t> requiredLocal;
  /// How many dimensions the kernel asks about.
  uint32_t dimensions = 1;
  /// Whether it uses local memory, barriers, or its place in its work-group.
  bool usesGroups = false;
  /// The bounds of its smallest __local array, innermost first.
  std::vector<uint64_t> localArrayShape;
  /// Of all the __local variables that it declares.
  uint64_t localArrayBytes = 0;
  /// On an FPGA: whether it starts with the device, and the sizes of num_compute_units, if given.
  bool autorun = false;
  std::vector<uint64_t> computeUnits;
  /// Whether it asks for an ID or a size of the launch. If not, it is meant for one work-item.
  bool usesIds = false;
};
CLSCOPE_FIELDS_WITH_BASE(Signature, Location, name, parameters, requiredLocal, dimensions,
                         usesGroups, localArrayShape, localArrayBytes, autorun, computeUnits,
                         usesIds)

} // namespace clscope
