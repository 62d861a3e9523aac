// y = A * x for a sparse matrix in compressed rows, one work-item a row.
//
//   cruller run spmv.cl --global 2 --arg rows=2 --arg starts=0,2,3 --arg columns=0,1,1
//       --arg values=1,2,3 --arg x=10,100 --arg y=zeros:2 --print y

kernel void spmv(int rows, global const int *starts, global const int *columns,
                 global const float *values, global const float *x, global float *y)
{
    const int row = get_global_id(0);
    if (row < rows) {
        float sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sum += values[i] * x[columns[i]];
        y[row] = sum;
    }
}
