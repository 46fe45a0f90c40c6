"""The sentence for each step of an update."""

from collections.abc import Mapping

from compute.core.i18n import N_, plural_forms

STEP_WORDS: Mapping[str, str | tuple[str, str]] = {
    "start": N_("We want ∂C/∂w for every weight. A forward pass gives ∂z/∂w, and a backward pass ∂C/∂z."),
    "weighted_sum": N_("Neuron {neuron} of layer {layer} weighs the values that reach it and adds its bias."),
    "sigmoid": N_("The sigmoid squeezes z = {z} into the range from 0 to 1, which gives {a}."),
    "tanh": N_("tanh squeezes z = {z} into the range from −1 to 1, which gives {a}."),
    "relu": N_("ReLU passes a positive z on unchanged."),
    "relu_off": N_("z is not positive, so ReLU gives 0."),
    "linear": N_("A linear neuron passes its z on unchanged."),
    "softmax": N_("Softmax gives this output its share, {a}, of a total of 1."),
    "cost": N_("The cost C says in one number how far the outputs y are from their targets ŷ."),
    "output": N_("The backward pass starts at the outputs, with each neuron as an amplifier of gain σ′(z)."),
    "softmax_output": N_("With softmax this z moves every output, so its ∂C/∂z is a sum over all of them."),
    "cancelled": N_("Cross-entropy cancels the output's slope, and leaves the output minus its target."),
    "amplified": plural_forms(
        "This neuron takes ∂C/∂z from the {count} neuron it feeds, and amplifies it by σ′(z) = {gain}.",
        "This neuron sums ∂C/∂z from the {count} neurons it feeds, and amplifies it by σ′(z) = {gain}.",
    ),
    "blocked": N_("This neuron's slope σ′(z) is 0, so nothing that comes back gets through it."),
    "gradient": N_(
        "A weight's gradient is the forward value on its left times the backward value on its right."
    ),
    "bias_gradient": N_("A bias is a weight on the constant 1, so its gradient is its neuron's ∂C/∂z."),
    "total": N_(
        "Each example has its own two passes, and their gradients add up to the gradient of the loss L."
    ),
    "falls": N_("Every weight and bias moves at once, and the loss falls from {before} to {after}."),
    "stays": N_("This update leaves the loss at {before}."),
    "overshoots": N_("This update goes too far: the loss rises from {before} to {after}."),
    "rises": N_("This update raises the loss from {before} to {after}."),
    "chain": plural_forms(
        "{count:,} path leads from here to the cost; the product along it is ∂C/∂{symbol} = {gradient}.",
        "{count:,} paths lead from here to the cost; their products add up to ∂C/∂{symbol} = {gradient}.",
    ),
    "layer_weighted_sum": N_(
        "One product with W gives the weighted sums of all the neurons of layer {layer}."
    ),
    "layer_activation": N_("The activation function σ acts on each z of layer {layer} by itself."),
    "layer_softmax": N_("Softmax turns the z of layer {layer} into shares of a total of 1."),
    "layer_output": N_("The backward pass starts with δ = ∂C/∂z of every output."),
    "layer_backward": N_(
        "The same weights, transposed, carry δ = ∂C/∂z back to layer {layer}; ⊙ multiplies row by row."
    ),
    "layer_gradient": N_(
        "Every backward value of layer {layer} times every forward value gives all its gradients."
    ),
}
