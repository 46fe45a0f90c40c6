"""The sentence for each step of an update."""

from collections.abc import Mapping

from compute.core.i18n import N_, plural_forms

STEP_WORDS: Mapping[str, str | tuple[str, str]] = {
    "start": N_(
        "We need ∂C/∂w for every weight. The forward pass gives ∂z/∂w, and the backward pass gives ∂C/∂z."
    ),
    "weighted_sum": N_(
        "Neuron {neuron} of layer {layer} multiplies each input by its weight, adds the "
        "products and adds its bias."
    ),
    "sigmoid": N_("The sigmoid maps z = {z} to a value between 0 and 1, here {a}."),
    "tanh": N_("tanh maps z = {z} to a value between −1 and 1, here {a}."),
    "relu": N_("z is positive, so ReLU outputs z unchanged."),
    "relu_off": N_("z is not positive, so ReLU gives 0."),
    "linear": N_("A linear neuron outputs its z unchanged."),
    "softmax": N_("Softmax makes the outputs add up to 1. This output is {a}."),
    "cost": N_("The cost C is one number that measures how far the outputs y are from their targets ŷ."),
    "output": N_(
        "The backward pass starts at the outputs. Each output neuron multiplies ∂C/∂y by its "
        "slope σ′(z) to get ∂C/∂z."
    ),
    "softmax_output": N_(
        "With softmax, this z affects every output, so its ∂C/∂z is a sum over all the outputs."
    ),
    "cancelled": N_(
        "The derivative of cross-entropy cancels the slope of the output function, so ∂C/∂z "
        "is the output minus its target."
    ),
    "amplified": plural_forms(
        "This neuron takes ∂C/∂z from the {count} neuron in the next layer, times the weight, "
        "and multiplies it by σ′(z) = {gain}.",
        "This neuron takes the weighted sum of ∂C/∂z over the {count} neurons in the next "
        "layer, and multiplies it by σ′(z) = {gain}.",
    ),
    "blocked": N_(
        "This neuron's slope σ′(z) is 0, so its ∂C/∂z is 0 and no gradient passes back through it."
    ),
    "gradient": N_(
        "A weight's gradient is the value that enters it from the left, times ∂C/∂z of the "
        "neuron on its right."
    ),
    "bias_gradient": N_(
        "A bias is like a weight whose input is always 1, so its gradient is its neuron's ∂C/∂z."
    ),
    "total": N_(
        "Each example has its own forward and backward pass. The sum of their gradients is the "
        "gradient of the loss L."
    ),
    "falls": N_(
        "All the weights and biases are updated together, and the loss falls from {before} to {after}."
    ),
    "stays": N_("This update leaves the loss at {before}."),
    "overshoots": N_("This update is too large, so the loss rises from {before} to {after}."),
    "rises": N_("This update raises the loss from {before} to {after}."),
    "chain": plural_forms(
        "{count:,} path leads from here to the cost; the product along it is ∂C/∂{symbol} = {gradient}.",
        "{count:,} paths lead from here to the cost; their products add up to ∂C/∂{symbol} = {gradient}.",
    ),
    "layer_weighted_sum": N_(
        "One multiplication by the matrix W gives the weighted sums of all the neurons in layer {layer}."
    ),
    "layer_activation": N_("The activation function σ is applied separately to each z of layer {layer}."),
    "layer_softmax": N_("Softmax turns the values z of layer {layer} into probabilities that add up to 1."),
    "layer_output": N_("The backward pass starts with δ = ∂C/∂z of every output."),
    "layer_backward": N_(
        "The transposed weights carry δ = ∂C/∂z back to layer {layer}. The sign ⊙ means "
        "multiplying element by element."
    ),
    "layer_gradient": N_(
        "Multiplying each ∂C/∂z of layer {layer} by each input to that layer gives the "
        "gradients of all its weights."
    ),
}
