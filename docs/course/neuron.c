half neuron(half x, half w, half b) {
    half y = x * w + b;
    if (y < 0)
        y = y / 4;
    return -y;
}
