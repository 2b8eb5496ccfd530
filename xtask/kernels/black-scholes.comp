#version 450
// Logarithms, exponentials and roots.
// GROUPS: 16384
// ARG: 4194304xf32 5 30
// ARG: 4194304xf32 1 100
// ARG: 4194304xf32 0.25 10
// ARG: 4194304xf32
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Prices { float prices[]; };
layout(binding = 1) readonly buffer Strikes { float strikes[]; };
layout(binding = 2) readonly buffer Years { float years[]; };
layout(binding = 3) writeonly buffer Calls { float calls[]; };

float normal(float d) {
    float k = 1 / (1 + 0.2316419 * abs(d));
    float series = k * (0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302744))));
    float tail = 0.39894228 * exp(-0.5 * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    float rate = 0.02, spread = 0.3 * sqrt(years[i]);
    float d = (log(prices[i] / strikes[i]) + (rate + 0.045) * years[i]) / spread;
    calls[i] = prices[i] * normal(d) - strikes[i] * exp(-rate * years[i]) * normal(d - spread);
}
