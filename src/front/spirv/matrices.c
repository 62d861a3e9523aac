/* Linear algebra. A matrix's scalars are listed column by column. */
#include "front/spirv/reader.h"

typedef struct Matrix {
    const IrValue *items;
    uint32_t rows, columns;
} Matrix;

/* A vector counts as one column. */
static Matrix matrix_operand(Reader *reader, uint32_t position, const Type *result)
{
    Value value = spv_operand_of(reader, position, SORT_FLOAT | SORT_MATRIX, 0);
    spv_require(reader, value.type->ir == result->ir, "the floats differ in size");
    uint32_t columns = value.type->sort == SORT_MATRIX ? value.type->length : 1;
    return (Matrix){value.items, value.type->scalars / columns, columns};
}

static IrValue strided_dot(Reader *reader, const IrValue *a, uint32_t stride, const IrValue *b,
                           uint32_t count)
{
    IrValue sum = spv_float_op(reader, IR_FMUL, a[0], b[0]);
    for (uint32_t i = 1; i < count; i++)
        sum =
            spv_float_op(reader, IR_FADD, sum, spv_float_op(reader, IR_FMUL, a[i * stride], b[i]));
    return sum;
}

IrValue spv_dot_product(Reader *reader, const IrValue *a, const IrValue *b, uint32_t count)
{
    return strided_dot(reader, a, 1, b, count);
}

void spv_product(Reader *reader, Value *result, unsigned detail)
{
    Matrix a = matrix_operand(reader, 3, result->type), b = matrix_operand(reader, 4, result->type);
    if (detail == SPV_ROW_FIRST)
        a = (Matrix){a.items, 1, a.rows * a.columns};
    if (detail == SPV_ROW_SECOND)
        b = (Matrix){b.items, 1, b.rows * b.columns};
    if (detail == SPV_SCALAR_SECOND)
        a = (Matrix){a.items, a.rows * a.columns, 1};
    spv_require(reader, a.columns == b.rows && a.rows * b.columns == result->type->scalars,
                "the shapes don't fit");
    for (uint32_t column = 0; column < b.columns; column++)
        for (uint32_t row = 0; row < a.rows; row++)
            result->items[column * a.rows + row] =
                strided_dot(reader, a.items + row, a.rows, b.items + column * b.rows, b.rows);
}

void spv_transpose(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Matrix a = matrix_operand(reader, 3, result->type);
    spv_require(reader, a.rows * a.columns == result->type->scalars, "the shapes don't fit");
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = a.items[i % a.columns * a.rows + i / a.columns];
}

/* The determinant of the rows and columns in two bit sets. Value numbering shares the minors. */
static IrValue minor(Reader *reader, Matrix a, unsigned rows, unsigned columns)
{
    const IrValue *column = a.items + trailing_zeros(columns) * a.rows;
    if (is_power_of_two(rows))
        return column[trailing_zeros(rows)];
    IrValue sum = 0;
    for (unsigned left = rows, term = 0; left; left &= left - 1, term++) {
        unsigned row = trailing_zeros(left);
        IrValue rest = minor(reader, a, rows & ~(1u << row), columns & (columns - 1));
        IrValue product = spv_float_op(reader, IR_FMUL, column[row], rest);
        sum = sum ? spv_float_op(reader, term % 2 ? IR_FSUB : IR_FADD, sum, product) : product;
    }
    return sum;
}

static Matrix square_operand(Reader *reader, const Type *result)
{
    Matrix a = matrix_operand(reader, SPV_FIRST_EXTENDED_OPERAND, result);
    spv_require(reader, a.rows == a.columns && a.rows > 1, "the matrix is not square");
    return a;
}

void spv_determinant(Reader *reader, Value *result)
{
    Matrix a = square_operand(reader, result->type);
    *result->items = minor(reader, a, low_mask(a.rows), low_mask(a.rows));
}

void spv_inverse(Reader *reader, Value *result)
{
    Matrix a = square_operand(reader, result->type);
    spv_require(reader, a.rows * a.columns == result->type->scalars, "the shapes don't fit");
    unsigned all = low_mask(a.rows);
    IrValue one = ir_float_const(spv_builder(reader)->function, result->type->ir, 1);
    IrValue scale = spv_float_op(reader, IR_FDIV, one, minor(reader, a, all, all));
    for (unsigned column = 0; column < a.columns; column++) {
        for (unsigned row = 0; row < a.rows; row++) {
            IrValue cofactor = minor(reader, a, all & ~(1u << column), all & ~(1u << row));
            if ((row + column) % 2)
                cofactor = spv_float_op(reader, IR_FNEG, cofactor, 0);
            result->items[column * a.rows + row] = spv_float_op(reader, IR_FMUL, cofactor, scale);
        }
    }
}
