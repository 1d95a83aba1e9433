//! A call from the embedder's side: values in and out, and calls that are suspended on the way.

use crate::error::{Result, ensure, error};
use crate::hal::{Device, Fence};
use crate::value::Exporter;
use crate::vm::{Entry, Item, Linkage, Ref};
use crate::{Context, Parameter, Signature, Tensor, Value};
use std::sync::Arc;
use std::task::Poll;

/// What is kept of a call that has been begun, beside the machine's frames.
pub(crate) struct Suspended {
    /// As the caller named it.
    function: String,
    inputs: Vec<Value>,
    done: Option<Arc<Fence>>,
}

impl Context {
    /// Starts a call as [`Self::call`] does, but returns [`Poll::Pending`] at each `vm.yield`, however deep, and when a
    /// [native function](crate::NativeModuleBuilder::yielding_function) is not ready. The context then takes no other
    /// call until [`Self::resume`] has brought this one to its end, or it is [abandoned](Self::abandon).
    pub fn begin(&mut self, function: &str, inputs: &[Value]) -> Result<Poll<Vec<Value>>> {
        let (entry, signature) = find(&self.linkage, function, inputs)?;
        let (arguments, done) = arguments(&mut self.device, &self.suspended, signature, inputs)?;
        self.proceed(Suspended { function: function.into(), inputs: inputs.into(), done }, Some((entry, arguments)))
    }

    /// Goes on with the suspended call, up to its next yield or its results. An error ends the call.
    pub fn resume(&mut self) -> Result<Poll<Vec<Value>>> {
        let call = self.suspended.take().ok_or_else(|| error!("no call is suspended; start one with `begin`"))?;
        self.proceed(call, None)
    }

    fn proceed(&mut self, call: Suspended, new: Option<(Entry, Vec<Item>)>) -> Result<Poll<Vec<Value>>> {
        let Some(outcome) = self.machine.proceed(&self.linkage, &mut self.device, new, true).transpose() else {
            self.suspended = Some(call);
            return Ok(Poll::Pending);
        };
        let (_, signature) = find(&self.linkage, &call.function, &call.inputs)?;
        let results = results(&mut self.device, signature, &call.inputs, call.done, outcome);
        results.map(Poll::Ready).map_err(|error| self.explain_state(error))
    }

    /// Ends the suspended call, if there is one, and releases all that it holds.
    /// Like a call that fails, it may have changed part of the state.
    pub fn abandon(&mut self) {
        if self.suspended.take().is_some() {
            self.machine.abandon();
            self.device.release_ranks();
            self.device.budget.cycles.collect();
            self.device.end_call();
        }
    }

    /// The inputs must fit the signature, which is one of the module at this place.
    pub(crate) fn invoke(&mut self, module: usize, signature: &Signature, inputs: &[Value]) -> Result<Vec<Value>> {
        let (arguments, done) = arguments(&mut self.device, &self.suspended, signature, inputs)?;
        let entry = Entry { module, function: signature.function };
        let outcome = self.machine.call(&self.linkage, &mut self.device, entry, arguments);
        results(&mut self.device, signature, inputs, done, outcome)
    }
}

/// The function of this name, if the inputs fit it.
#[inline]
pub fn find<'a>(linkage: &'a Linkage, name: &str, inputs: &[Value]) -> Result<(Entry, &'a Signature)> {
    let (entry, signature) = lookup(linkage, name)?;
    signature.check(inputs).map(|()| (entry, signature))
}

pub fn lookup<'a>(linkage: &'a Linkage, name: &str) -> Result<(Entry, &'a Signature)> {
    let in_another = |error| {
        let Some((module, function)) = name.split_once('.') else { return Err(error) };
        let linked = linkage.modules.iter().find(|linked| linked.module.name() == module).ok_or(error)?;
        Ok((linked.index, linked.module.function(function)?))
    };
    let main = linkage.main();
    let (module, signature) = main.module.function(name).map(|found| (main.index, found)).or_else(in_another)?;
    Ok((Entry { module, function: signature.function }, signature))
}

/// Also gives the fence that the function signals, if it takes one.
#[inline]
pub fn arguments(
    device: &mut Device,
    suspended: &Option<Suspended>,
    signature: &Signature,
    inputs: &[Value],
) -> Result<(Vec<Item>, Option<Arc<Fence>>)> {
    if let Some(call) = suspended {
        return Err(error!("a call of {} is suspended; resume or abandon it first", call.function));
    }
    let mut arguments = inputs.iter().map(|input| input.to_item(signature.packing)).collect::<Result<Vec<_>>>()?;
    device.upload(&mut arguments)?;
    let done = signature.takes_fences.then(Arc::<Fence>::default);
    if let Some(done) = &done {
        arguments.extend([Item::Ref(Ref::Null), Item::Ref(Ref::Fence(done.clone()))]);
    }
    Ok((arguments, done))
}

pub fn results(
    device: &mut Device,
    signature: &Signature,
    inputs: &[Value],
    done: Option<Arc<Fence>>,
    outcome: Result<Vec<Item>>,
) -> Result<Vec<Value>> {
    device.end_call();
    let results = outcome.and_then(|items| {
        done.map_or(Ok(()), |done| done.wait())?;
        let value = |(item, output): (Item, &Parameter)| match item {
            Item::Bits(bits) => Ok(Value::from_bits(bits, output.kind)),
            Item::Ref(Ref::View(view)) if view.buffer.is_on_device() => {
                signature.packing.tensor(&view.on_host(&|length| device.pool().allocate(length))?).map(Value::Tensor)
            }
            Item::Ref(held) => {
                let is_as_recorded = output.shape().is_none() || matches!(held, Ref::View(_));
                ensure!(is_as_recorded, "the result '{}' is {}, not a tensor", output.name(), held.type_name());
                Exporter::new(signature.packing).reference(&held)
            }
        };
        items.into_iter().zip(signature.outputs()).map(value).collect()
    });
    device.budget.cycles.collect();
    let failed = |error| signature.explain(error, inputs).within(format_args!("{} failed", signature.name()));
    let mut results: Vec<Value> = results.inspect_err(|_| device.release_ranks()).map_err(failed)?;
    detach(device, &mut results, inputs)?;
    Ok(results)
}

/// Copies the results that are also the module's state, since a later call may change that in place.
fn detach(device: &Device, results: &mut [Value], inputs: &[Value]) -> Result<()> {
    for index in 0..results.len() {
        if let Value::List(values) = &mut results[index] {
            detach(device, values, inputs)?;
        }
        let Some(buffer) = results[index].as_tensor().map(Tensor::buffer) else { continue };
        let sharers = |values: &[Value]| {
            let mut count = 0;
            Value::each_tensor(values, &mut |one| {
                count += usize::from(one.buffer().allocation() == buffer.allocation())
            });
            count
        };
        if buffer.sharers() > 1 && buffer.is_writable() && buffer.sharers() > sharers(results) && sharers(inputs) == 0 {
            let copy = device.pool().allocate(buffer.len())?;
            if let Value::Tensor(tensor) = &mut results[index] {
                tensor.move_to(copy)?;
            }
        }
    }
    Ok(())
}
