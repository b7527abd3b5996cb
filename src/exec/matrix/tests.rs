use super::*;
use crate::mir::target::{Arch, Cpu, Llvm, Opcode, Provenance, Subtarget};
use rustc_hash::FxHashSet;

fn subtarget(cpu: &str, features: &str) -> Subtarget {
    let cpu = Cpu::named(cpu);
    let triple = "amdgcn-amd-amdhsa";
    Subtarget::new(
        Arch::Amdgpu,
        Llvm::DEFAULT,
        triple,
        cpu,
        Provenance::Nowhere,
        features,
    )
}

fn shape(name: &str, cpu: &str) -> Shape {
    Shape::named(name, &subtarget(cpu, "")).unwrap()
}

fn every_shape() -> Vec<Shape> {
    let wide = "+wavefrontsize64";
    let mut shapes = Vec::new();
    for (cpu, features) in [
        ("gfx950", ""),
        ("gfx1100", ""),
        ("gfx1100", wide),
        ("gfx1201", ""),
        ("gfx1201", wide),
    ] {
        let subtarget = subtarget(cpu, features);
        for opcode in Opcode::all(Arch::Amdgpu) {
            let shape = Shape::named(opcode.name(), &subtarget);
            shapes.extend(shape.filter(|shape| !shapes.contains(shape)));
        }
    }
    shapes
}

#[test]
fn an_opcode_and_its_intrinsic_have_one_shape() {
    for (opcode, intrinsic, cpu, blocks) in [
        (
            "V_MFMA_F32_32X32X8BF16_1K_vgprcd_e64",
            "mfma.f32.32x32x8bf16.1k",
            "gfx942",
            1,
        ),
        (
            "V_MFMA_F32_32X32X4BF16_1K_e64",
            "mfma.f32.32x32x4bf16.1k",
            "gfx90a",
            2,
        ),
        (
            "V_MFMA_F32_32X32X4BF16_mac_e64",
            "mfma.f32.32x32x4bf16",
            "gfx908",
            1,
        ),
        (
            "V_MFMA_F32_16X16X8XF32_e64",
            "mfma.f32.16x16x8.xf32",
            "gfx942",
            1,
        ),
        (
            "V_MFMA_F32_16X16X32_FP8_BF8_e64",
            "mfma.f32.16x16x32.fp8.bf8",
            "gfx942",
            1,
        ),
        ("V_MFMA_I32_4X4X4I8_e64", "mfma.i32.4x4x4i8", "gfx908", 16),
        ("V_MFMA_F64_4X4X4F64_e64", "mfma.f64.4x4x4f64", "gfx90a", 4),
        (
            "V_WMMA_F32_16X16X16_BF16_w32_twoaddr",
            "wmma.f32.16x16x16.bf16",
            "gfx1201",
            1,
        ),
    ] {
        let found = shape(opcode, cpu);
        assert_eq!(found, shape(&format!("llvm.amdgcn.{intrinsic}"), cpu));
        assert_eq!(found.blocks, blocks, "{opcode}");
    }
    for name in [
        "V_SMFMAC_F32_16X16X32_F16_e64",
        "V_MFMA_F32_16X16X128_F8F6F4_f8_f8_e64",
        "V_MFMA_F32_0X0X0F16",
        "V_MFMA_F32_5X5X4F16",
    ] {
        assert_eq!(Shape::named(name, &subtarget("gfx950", "")), None);
    }
}

/// The places are those of AMD's matrix instruction calculator.
#[test]
fn elements_are_where_amd_puts_them() {
    for (name, cpu, matrix, (block, row, column), expected) in [
        (
            "V_MFMA_F32_32X32X8F16",
            "gfx942",
            Matrix::A,
            (0, 3, 7),
            (35, 1, 16),
        ),
        (
            "V_MFMA_F32_32X32X8F16",
            "gfx942",
            Matrix::C,
            (0, 13, 2),
            (34, 5, 0),
        ),
        (
            "V_MFMA_F32_16X16X4F16",
            "gfx942",
            Matrix::C,
            (2, 9, 1),
            (33, 9, 0),
        ),
        (
            "V_MFMA_F32_4X4X1F32",
            "gfx942",
            Matrix::B,
            (5, 0, 2),
            (22, 0, 0),
        ),
        (
            "V_MFMA_F64_16X16X4F64",
            "gfx942",
            Matrix::C,
            (0, 6, 1),
            (33, 2, 0),
        ),
        (
            "V_WMMA_F32_16X16X16_F16",
            "gfx1100",
            Matrix::C,
            (0, 5, 2),
            (18, 2, 0),
        ),
        (
            "V_WMMA_F32_16X16X16_F16",
            "gfx1201",
            Matrix::A,
            (0, 1, 13),
            (17, 2, 16),
        ),
        (
            "V_WMMA_I32_16X16X16_IU8",
            "gfx1201",
            Matrix::B,
            (0, 13, 1),
            (17, 1, 8),
        ),
        (
            "V_WMMA_F16_16X16X16_F16",
            "gfx1201",
            Matrix::C,
            (0, 11, 4),
            (20, 1, 16),
        ),
    ] {
        let at = shape(name, cpu).locate(matrix, block, row, column);
        assert_eq!(
            (at.lane, at.register, at.shift),
            expected,
            "{name} {matrix:?}"
        );
    }
}

/// Calls `visit` with each element's block, row, column and place.
fn each_element(shape: &Shape, matrix: Matrix, mut visit: impl FnMut([usize; 3], Location)) {
    let (rows, columns) = shape.dimensions(matrix);
    for index in 0..shape.blocks * rows * columns {
        let [block, row, column] = [
            index / (rows * columns),
            index / columns % rows,
            index % columns,
        ];
        visit(
            [block, row, column],
            shape.locate(matrix, block, row, column),
        );
    }
}

#[test]
fn each_element_has_a_place_of_its_own() {
    let shapes = every_shape();
    assert!(shapes.len() > 70, "{}", shapes.len());
    for shape in shapes {
        for matrix in [Matrix::A, Matrix::B, Matrix::C] {
            let mut taken = FxHashSet::default();
            each_element(&shape, matrix, |_, at| {
                assert!(
                    at.lane < shape.wave_size && at.register < shape.registers(matrix),
                    "{shape:?}"
                );
                assert!(taken.insert(at), "{shape:?}");
            });
        }
    }
}

/// From 0 to 3, which every type holds.
fn entry(matrix: Matrix, [block, row, column]: [usize; 3]) -> f64 {
    ((matrix as usize + 3 * block + row * row / 3 + column * (row + 5) / 2) % 4) as f64
}

fn filled(shape: &Shape, matrix: Matrix) -> Vec<Lanes> {
    let element = shape.element(matrix);
    let bits = [0.0, 1.0, 2.0, 3.0].map(|number| match element.bits() {
        4 | 8 => (0..).find(|&bits| element.number(bits) == number).unwrap(),
        _ => element.rounded(number),
    });
    let mut registers = vec![[0; 64]; shape.registers(matrix)];
    each_element(shape, matrix, |index, at| {
        let bits = bits[entry(matrix, index) as usize];
        registers[at.register][at.lane] |= (bits as u32) << at.shift;
        if element == Element::F64 {
            registers[at.register + 1][at.lane] = (bits >> 32) as u32;
        }
    });
    registers
}

#[test]
fn every_shape_multiplies_as_plain_arithmetic_does() {
    for shape in every_shape() {
        let multiplication = Multiplication::new(shape, Modifiers::default()).unwrap();
        let [a, b, mut sum] =
            [Matrix::A, Matrix::B, Matrix::C].map(|matrix| filled(&shape, matrix));
        multiplication.run(&a, &b, &mut sum);
        let mut actual = multiplication.numbers(Matrix::C, &sum).into_iter();
        each_element(&shape, Matrix::C, |[block, row, column], _| {
            let mut expected = entry(Matrix::C, [block, row, column]);
            for k in 0..shape.depth {
                expected +=
                    entry(Matrix::A, [block, row, k]) * entry(Matrix::B, [block, k, column]);
            }
            assert_eq!(actual.next(), Some(expected), "{shape:?}");
        });
    }
}

#[test]
fn a_marked_word_of_a_reaches_one_row() {
    let shape = shape("V_MFMA_F32_16X16X16F16", "gfx942");
    let multiplication = Multiplication::new(shape, Modifiers::default()).unwrap();
    // Row 5 is the second register of lanes 16 to 31.
    assert_eq!(
        multiplication.spread(&[0, 1 << 5], &[0; 2], &[0; 4]),
        [0, 0xffff_0000, 0, 0]
    );
}

#[test]
fn the_largest_8_bit_floats_are_those_of_their_formats() {
    let largest = [
        (Element::Fp8, 0x7e),
        (Element::Bf8, 0x7b),
        (Element::Fp8Fnuz, 0x7f),
        (Element::Bf8Fnuz, 0x7f),
    ];
    assert_eq!(
        largest.map(|(element, bits)| element.number(bits)),
        [448.0, 57344.0, 240.0, 57344.0]
    );
}
