// Where each query is in a sorted table, or -1.
//
//   cruller run binary_search.cl --global 3 --arg n=5 --arg table=2,3,5,7,11 --arg queries=7,4,2
//       --arg places=zeros:3 --print places

int find(global const int *table, int n, int wanted)
{
    int low = 0, high = n - 1;
    while (low <= high) {
        const int middle = low + (high - low) / 2;
        if (table[middle] == wanted)
            return middle;
        if (table[middle] < wanted)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

kernel void binary_search(int n, global const int *table, global const int *queries,
                          global int *places)
{
    const size_t i = get_global_id(0);
    places[i] = find(table, n, queries[i]);
}
