"""The glossary: one plain sentence for each technical word, and finding those words in a text."""

import re
from dataclasses import dataclass
from functools import lru_cache

from nnplayground.base.i18n import N_, tr
from nnplayground.engine.layers import HIDDEN_KINDS, LETTER_KINDS, SKIP_KINDS


@dataclass(frozen=True)
class Term:
    # The ways it is written, parted by commas, with its name first. A * stands for any letters.
    forms: str
    meaning: str

    @property
    def name(self) -> str:
        return tr(self.forms).partition(",")[0]


@dataclass(frozen=True)
class Mention:
    term: Term
    start: int
    end: int


def mentions(text: str) -> list[Mention]:
    """The terms in a text of the user's language. Where two overlap, the longer one counts."""
    found = [
        Mention(term, *match.span()) for term in GLOSSARY for match in _pattern(tr(term.forms)).finditer(text)
    ]
    kept: list[Mention] = []
    for each in sorted(found, key=lambda each: each.start - each.end):
        if all(each.end <= other.start or other.end <= each.start for other in kept):
            kept.append(each)
    return kept


@lru_cache(1024)
def _pattern(forms: str) -> re.Pattern[str]:
    longest_first = sorted((form.strip() for form in forms.split(",")), key=len, reverse=True)
    choices = (r"\s+".join(map(re.escape, form.split())).replace(r"\*", r"\w*") for form in longest_first)
    return re.compile(rf"\b(?:{'|'.join(choices)})(?!\w)", re.IGNORECASE)


GLOSSARY = (
    # The network
    Term(
        N_("neural network, neural networks, network, networks"),
        N_("Many simple neurons, linked so that numbers flow through them from an input to an answer."),
    ),
    Term(
        N_("neuron, neurons, unit, units"),
        N_("It multiplies each number that reaches it by a weight, adds them up, and passes one number on."),
    ),
    Term(
        N_("layer, layers"),
        N_("A group of neurons that work side by side, and pass their numbers on to the next group."),
    ),
    Term(N_("input, inputs"), N_("The numbers that go in, such as the darkness of each pixel of a drawing.")),
    Term(
        N_("hidden layer, hidden layers, hidden"),
        N_(
            "A layer between input and output. Nobody tells its neurons what to look for: they find that "
            "out in training."
        ),
    ),
    Term(
        N_("output, outputs"),
        N_("The numbers that come out. With one output for each possible answer, the largest wins."),
    ),
    Term(N_("link, links"), N_("It carries a number from one neuron to another, multiplied by its weight.")),
    Term(
        N_("weight, weights, weighted"),
        N_(
            "A number that says how much one link counts, for or against. Learning means adjusting the "
            "weights."
        ),
    ),
    Term(
        N_("bias, biases"),
        N_(
            "A number that a neuron adds to its sum whatever comes in. It sets how easily the neuron "
            "switches on."
        ),
    ),
    Term(N_("parameter, parameters"), N_("Any number that training may change: the weights and the biases.")),
    Term(
        N_("signal, signals"),
        N_("What a link really carries for the present input: the number that enters it times its weight."),
    ),
    Term(
        N_("perceptron, perceptrons"),
        N_("The simplest network: one neuron, which parts two classes with a straight line."),
    ),
    Term(
        N_("autoencoder, autoencoders"),
        N_("A network that learns to squeeze its input into a few numbers, and to rebuild it from those."),
    ),
    Term(N_("pruning, prune, pruned"), N_("Cutting the weakest links, to see how few the network needs.")),
    Term(N_("frozen, freeze"), N_("Training leaves the weights of a frozen layer as they are.")),
    Term(
        N_("head, heads"), N_("One of several ways of looking back that an attention layer has side by side.")
    ),
    Term(
        N_("query, queries"),
        N_(
            "What a letter looks for. Each letter so far offers a key, and the better that fits, "
            "the more of its value is taken."
        ),
    ),
    Term(
        N_("residual stream"),
        N_(
            "Each letter's numbers on their way through a transformer. "
            "Every block reads them and adds to them."
        ),
    ),
    *dict.fromkeys(
        Term(kind.words or kind.title, kind.meaning or kind.tip)
        for kind in (*HIDDEN_KINDS, *LETTER_KINDS, *SKIP_KINDS.values())
    ),
    # Activations
    Term(
        N_("weighted sum, z, logit, logits"),
        N_(
            "All that reaches a neuron, each number times its weight, added up with the bias. It is written"
            " z."
        ),
    ),
    Term(
        N_("activation, activations, activation function, g(z)"),
        N_(
            "What a neuron passes on: its sum z, bent by a curve g. Without that bend, a network could draw"
            " only straight lines."
        ),
    ),
    Term(
        N_("slope, slopes, g′"),
        N_(
            "How steep a curve is. Where the activation's slope g′ is 0, the neuron learns nothing from "
            "this input."
        ),
    ),
    Term(
        N_("ReLU, ReLUs"),
        N_("An activation that passes a positive sum on as it is, and turns a negative one into 0."),
    ),
    Term(
        N_("leaky ReLU, GELU"),
        N_(
            "An activation like ReLU that lets a little of a negative sum through, so that the neuron can "
            "go on learning."
        ),
    ),
    Term(
        N_("logistic, sigmoid"),
        N_("An activation shaped like an S, which squeezes any sum into the range from 0 to 1."),
    ),
    Term(
        N_("tanh, tanh*"),
        N_("An activation shaped like an S, which squeezes any sum into the range from −1 to 1."),
    ),
    Term(N_("linear, linearly"), N_("Straight, with no bend. A linear neuron passes its sum on unchanged.")),
    Term(N_("step function, Heaviside"), N_("An activation that jumps from 0 to 1 where the sum passes 0.")),
    Term(N_("sine, sines"), N_("An activation that swings between −1 and 1 like a wave.")),
    Term(
        N_("softmax, soft-max"),
        N_("It turns the sums of the output neurons into shares that add up to 100%."),
    ),
    Term(
        N_("saturated, saturation"),
        N_("On a flat part of its activation's curve, where a neuron hardly learns."),
    ),
    # Images
    Term(
        N_("pixel, pixels"),
        N_("One of the little squares that a picture is made of. To the network it is one number."),
    ),
    Term(
        N_("kernel, kernels"), N_("The small square of weights that a convolution slides over the picture.")
    ),
    Term(
        N_("filter, filters"),
        N_(
            "A neuron of a convolution. It slides along the input, and looks for the same pattern everywhere."
        ),
    ),
    Term(
        N_("map, maps"),
        N_(
            "In a layer, short for feature map: a picture of where one pattern was found. Of samples, short "
            "for data map: a chart on which similar ones lie close."
        ),
    ),
    Term(
        N_("feature map, feature maps"),
        N_("A picture, made by a layer, of where in its input one pattern was found."),
    ),
    Term(
        N_("data map, data maps"),
        N_("A chart on which samples lie close if the network finds them alike."),
    ),
    Term(N_("patch, patches"), N_("The small square of a picture that one neuron sees.")),
    Term(N_("stride, strides"), N_("How many pixels the window of a layer moves at a time.")),
    Term(N_("padding, padded"), N_("A border added around a picture, so that a window can reach its edges.")),
    Term(
        N_("feature, features"),
        N_("Something in the input that a neuron can look for, such as a stroke or a corner."),
    ),
    # Learning
    Term(
        N_("training, train, trained, untrained"),
        N_(
            "The network is shown samples whose answers are known, and its weights are corrected a little "
            "each time."
        ),
    ),
    Term(
        N_("step, steps, update, updates"),
        N_(
            "In training, one small correction of all weights, worked out from one batch of samples. As an "
            "activation, a jump from 0 to 1."
        ),
    ),
    Term(N_("epoch, epochs"), N_("One pass through all the training samples.")),
    Term(
        N_("batch, batches"), N_("The samples that are looked at together for one correction of the weights.")
    ),
    Term(
        N_("loss, losses, cost"),
        N_("One number for how wrong the answers are. Training tries to make it small."),
    ),
    Term(
        N_("cross-entropy, log loss"),
        N_("A loss for choosing among classes. It is large when the right class was given a small chance."),
    ),
    Term(
        N_("squared error, squared errors"),
        N_("A loss for predicting numbers: the gap between answer and target, times itself."),
    ),
    Term(
        N_("gradient, gradients"),
        N_("For each weight, how fast the loss would grow if that weight were raised."),
    ),
    Term(
        N_("gradient descent, SGD"),
        N_("Moving every weight a little in the direction that lowers the loss, again and again."),
    ),
    Term(
        N_("backpropagation, backward"),
        N_("Passing the error back from the output, layer by layer, to find each weight's share in it."),
    ),
    Term(
        N_("forward pass, forward"),
        N_("Working out the answer, layer by layer, from the input to the output."),
    ),
    Term(
        N_("delta, δ"),
        N_("A neuron's share in the error: how fast the loss would grow if its sum were raised."),
    ),
    Term(
        N_("chain rule, chain"),
        N_("If one thing moves a second and that moves a third, their rates of change are multiplied."),
    ),
    Term(
        N_("learning rate, rate, η"),
        N_("How far each correction moves the weights. Too small crawls, and too large overshoots."),
    ),
    Term(N_("optimizer, optimizers"), N_("The rule that turns gradients into corrections of the weights.")),
    Term(
        N_("momentum, inertia"),
        N_("Each correction keeps part of the one before, like a ball that rolls downhill."),
    ),
    Term(
        N_("Adam, AdamW, RMSProp"),
        N_("An optimizer that gives each weight a size of correction of its own, from its recent gradients."),
    ),
    Term(
        N_("schedule, schedules, cosine, halving steps"),
        N_("A plan for lowering the learning rate as training goes on, so that it settles."),
    ),
    Term(
        N_("early stopping, patience"),
        N_(
            "Ending the training once the validation loss has not fallen for some epochs, and keeping the "
            "best weights."
        ),
    ),
    Term(
        N_("weight decay, L1 penalty, L1, penalty"),
        N_("An extra cost for large weights. It keeps the network simple, so that it learns less by heart."),
    ),
    Term(
        N_("dropout, dropped out"),
        N_(
            "Leaving out some neurons at random in each step, so that the network relies on none of them "
            "alone."
        ),
    ),
    Term(
        N_("jitter, jittered"),
        N_(
            "Turning, slanting and shifting each training picture a little, so that the network never sees "
            "quite the same one twice. Photos are shifted, and made lighter or darker."
        ),
    ),
    Term(
        N_("seed, seeds"),
        N_("The number that all random choices are made from. The same seed gives the same run."),
    ),
    Term(
        N_("landscape, landscapes"),
        N_("The loss drawn as hills and valleys over the weights. Training walks downhill."),
    ),
    Term(
        N_("local minimum, local minima"),
        N_(
            "A hollow in the loss: every small change makes it worse, although better weights exist "
            "elsewhere."
        ),
    ),
    Term(
        N_("vanishing gradients, vanishing gradient"),
        N_("The error fades on its way back through many layers, so the first ones hardly learn."),
    ),
    # Data and results
    Term(
        N_("sample, samples"),
        N_("One case to learn from or to test on: a picture, a point, or a row of a table."),
    ),
    Term(N_("class, classes"), N_("One of the answers to choose from, such as the digit 7.")),
    Term(
        N_("target, targets, label, labels, right answer"),
        N_("The right answer for a sample, which the network should learn to give."),
    ),
    Term(
        N_("test, tests"),
        N_("Samples that are kept out of training, to show how the network does on what it has never seen."),
    ),
    Term(
        N_("validation, validating"),
        N_("Samples that are kept out of training to choose settings by, so that the test stays fair."),
    ),
    Term(
        N_("cross-validation, cross-validate, fold, folds"),
        N_("Training several times, each time keeping out another part of the data to score on."),
    ),
    Term(
        N_("sweep, sweeps"), N_("Training once for each of several values of one setting, to compare them.")
    ),
    Term(N_("accuracy, accuracies"), N_("The share of samples that get the right answer.")),
    Term(
        N_("guessing, baseline"),
        N_(
            "The score of always giving the commonest answer, or the mean. A network that has learned "
            "something does better."
        ),
    ),
    Term(
        N_("RMSE, root mean square"),
        N_("The typical size of the gap between answer and target, in the data's own units."),
    ),
    Term(
        N_("residual, residuals"), N_("The gap between the target and the network's answer, for one sample.")
    ),
    Term(
        N_("confusion matrix, confusion"),
        N_("A table that counts, for each target class, which answers the network gave."),
    ),
    Term(
        N_("precision, precisions"),
        N_("Of the samples that the network put in a class, the share that belongs there."),
    ),
    Term(
        N_("recall, sensitivity"),
        N_("Of the samples that belong to a class, the share that the network found."),
    ),
    Term(
        N_("balanced accuracy"),
        N_("The mean of the classes' recalls. Unlike accuracy, it drops when a rare class is overlooked."),
    ),
    Term(
        N_("ROC curve, ROC"),
        N_(
            "Recall against the share of false alarms, for every threshold. The area under it is 1 for a "
            "perfect network, and 0.5 for guessing."
        ),
    ),
    Term(
        N_("overfitting, overfit, overfits"),
        N_("Learning the training samples by heart, with all their noise, and so doing worse on new ones."),
    ),
    Term(
        N_("underfitting, underfit, underfits"),
        N_("The network is too simple, or too little trained, even for its training samples."),
    ),
    Term(
        N_("scaling, scaled"),
        N_("Shifting and stretching each column, so that all have numbers of about the same size."),
    ),
    Term(
        N_("standard deviation, variance"),
        N_(
            "How widely numbers scatter around their mean. The variance is the standard deviation times "
            "itself."
        ),
    ),
    Term(N_("noise, noisy"), N_("Chance scatter in the data, from which nothing can be learned.")),
    Term(
        N_("boundary, boundaries"),
        N_("The line along which the network's answer changes from one class to another."),
    ),
    Term(
        N_("series, time series"),
        N_("Numbers that follow each other in time, such as the temperature of each day."),
    ),
    Term(
        N_("forecast, forecasts"),
        N_("The value that the network expects next in a series, going by a window of the last few."),
    ),
    Term(
        N_("perplexity"),
        N_("Among how many equally likely letters a network seems to guess: e to the loss. Lower is better."),
    ),
    Term(N_("XOR, exclusive or"), N_("The answer is 1 if exactly one of the two inputs is 1.")),
    Term(
        N_("gate, gates, truth table"),
        N_("A rule that turns inputs of 0 or 1 into an answer of 0 or 1. Its truth table lists every case."),
    ),
    Term(
        N_("principal component, principal components"),
        N_("A direction in which the samples differ most. Two of them give a flat view of many numbers."),
    ),
    Term(
        N_("matrix, matrices, vector, vectors"),
        N_("A vector is a list of numbers, and a matrix is a table of them."),
    ),
    Term(
        N_("log scale, logarithmic"),
        N_("An axis on which each step is ten times the last, so that small values can be told apart."),
    ),
    Term(N_("MNIST, USPS"), N_("A well-known collection of handwritten digits.")),
)
