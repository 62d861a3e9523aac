// The prices of European call and put options.
//
//   cruller run black_scholes.cl --global 1 --arg rate=0.05 --arg volatility=0.2 --arg spot=100
//       --arg strike=100 --arg years=1 --arg call=zeros:1 --arg put=zeros:1 --print call

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
float normal(float d)
{
    const float t = 1 / (1 + 0.2316419f * fabs(d));
    const float series =
        t * (0.31938153f +
             t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(float rate, float volatility, global const float *spot,
                          global const float *strike, global const float *years,
                          global float *call, global float *put)
{
    const size_t i = get_global_id(0);
    const float s = spot[i], x = strike[i], t = years[i];
    const float spread = volatility * sqrt(t);
    const float d1 = (log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    const float n1 = normal(d1), n2 = normal(d1 - spread);
    const float discounted = x * exp(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
}
